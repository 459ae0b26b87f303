// Polynomial chaos of the whole field, and sampling as a second opinion.
#include "propagation.hpp"
#include "studies.hpp"

#include <cstdio>

namespace diffusion {
namespace {

std::string vtk_of(const Mesh &mesh, const graft_uq_result *result) {
  constexpr int hexahedron = 12, vtk_corners[] = {0, 1, 3, 2, 4, 5, 7, 6};
  std::ostringstream text;
  text.precision(9);
  text << "# vtk DataFile Version 3.0\nMean and deviation of u\nASCII\nDATASET UNSTRUCTURED_GRID\n"
       << "POINTS " << mesh.nodes.size() << " double\n";
  for (const Position &x : mesh.nodes)
    text << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  text << "CELLS " << mesh.cells.size() << ' ' << (corners + 1) * mesh.cells.size() << '\n';
  for (const auto &nodes : mesh.cells) {
    text << corners;
    for (const int a : vtk_corners)
      text << ' ' << nodes[a];
    text << '\n';
  }
  text << "CELL_TYPES " << mesh.cells.size() << '\n';
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell)
    text << hexahedron << '\n';
  text << "POINT_DATA " << mesh.nodes.size() << "\nSCALARS mean double\nLOOKUP_TABLE default\n";
  for (std::size_t i = 0; i < mesh.nodes.size(); ++i)
    text << graft_uq_mean(result, 1 + i) << '\n';
  text << "SCALARS deviation double\nLOOKUP_TABLE default\n";
  for (std::size_t i = 0; i < mesh.nodes.size(); ++i)
    text << std::sqrt(graft_uq_variance(result, 1 + i)) << '\n';
  return text.str();
}

} // namespace

void print_statistics(const Settings &settings) {
  const Problem problem = settings.problem(settings.cells);
  const Result chaos = Propagation(problem, settings.threads, true)
                           .run({"regression", static_cast<std::size_t>(settings.degree)});
  std::printf("The mean of u over the cube, from %zu solves and %zu terms\n",
              graft_uq_evaluations(chaos.get()), graft_uq_terms(chaos.get()));
  std::printf("mean %.6f, deviation %.6f, cross-validated error %.1e\n",
              graft_uq_mean(chaos.get(), 0), std::sqrt(graft_uq_variance(chaos.get(), 0)),
              graft_uq_surrogate_error(chaos.get(), 0));

  double probabilities[] = {0.05, 0.5, 0.95}, quantiles[3];
  const gsl_vector_view wanted = gsl_vector_view_array(probabilities, 3);
  gsl_matrix_view found = gsl_matrix_view_array(quantiles, 1, 3);
  check(graft_uq_quantiles(chaos.get(), 0, &wanted.vector, &found.matrix));
  std::printf("quantiles 5%% %.6f, 50%% %.6f, 95%% %.6f\n", quantiles[0], quantiles[1],
              quantiles[2]);

  std::puts("variable  first-order index  total index");
  for (std::size_t m = 0; m < problem.modes.size(); ++m)
    std::printf("%8zu %18.5f %12.5f\n", m, graft_uq_first_order_index(chaos.get(), 0, m),
                graft_uq_total_index(chaos.get(), 0, m));
  if (!settings.output.empty())
    write_text(settings.output, vtk_of(problem.mesh, chaos.get()));

  const char *method = settings.variables <= 40 ? "sobol" : "monte-carlo"; // the sequence's limit
  const Result sampled = Propagation(problem, settings.threads, false).run({method, 1, 256});
  std::printf("%zu %s samples give a mean of %.6f +- %.6f\n", graft_uq_evaluations(sampled.get()),
              method, graft_uq_mean(sampled.get(), 0), graft_uq_mean_error(sampled.get(), 0));
}

} // namespace diffusion
