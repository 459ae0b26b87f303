// The diffusion example's residual and Jacobian, from Dual and by hand.
#include "diffusion/assembly.hpp"
#include "executor.hpp"

namespace bench {
namespace {

using namespace diffusion;

// J_ab = the integral of kappa grad N_a . grad N_b + N_a (alpha v . grad N_b + 2 beta u N_b), with
// all that does not depend on a taken out of its loop.
struct ByHand {
  struct Entries {
    double columns[corners], residual;

    Entries() = default;
    GRAFT_HOST_DEVICE Entries(double all) : columns{}, residual(all) {}
    GRAFT_HOST_DEVICE double value() const { return residual; }
    GRAFT_HOST_DEVICE double derivative(int b) const { return columns[b]; }
  };
  template <class>
  using Row = Entries;

  Equation equation;

  GRAFT_HOST_DEVICE void operator()(const Cell &cell, const Nodal<double> &u,
                                    const Nodal<double> &kappa, Entries (&rows)[corners]) const {
    for (int q = 0; q < gauss_points; ++q) {
      const Point p = cell.point(q);
      const double(&g)[3][corners] = p.gradient;
      const double value = u(p.shape), dx = u(g[0]), dy = u(g[1]), dz = u(g[2]);
      const double k = p.volume * kappa(p.shape), reaction = p.volume * equation.beta * value;
      const double vx = p.volume * equation.velocity[0], vy = p.volume * equation.velocity[1],
                   vz = p.volume * equation.velocity[2];
      const double sink =
          vx * dx + vy * dy + vz * dz + reaction * value - p.volume * cell.source(p.shape);
      double flux[3][corners], sinks[corners];
      GRAFT_SIMD
      for (int b = 0; b < corners; ++b) {
        flux[0][b] = k * g[0][b];
        flux[1][b] = k * g[1][b];
        flux[2][b] = k * g[2][b];
        sinks[b] = vx * g[0][b] + vy * g[1][b] + vz * g[2][b] + 2 * reaction * p.shape[b];
      }
      for (int a = 0; a < corners; ++a) {
        Entries &row = rows[a];
        const double x = g[0][a], y = g[1][a], z = g[2][a], shape = p.shape[a];
        row.residual = row.residual + x * (k * dx) + y * (k * dy) + z * (k * dz) + shape * sink;
        GRAFT_SIMD
        for (int b = 0; b < corners; ++b)
          row.columns[b] =
              row.columns[b] + x * flux[0][b] + y * flux[1][b] + z * flux[2][b] + shape * sinks[b];
      }
    }
  }
};

// The plainest use of Dual: a variable at each corner.
struct SeededAtCorners : Jacobian {
  GRAFT_HOST_DEVICE void operator()(const Cell &cell, const Nodal<double> &u,
                                    const Nodal<double> &kappa,
                                    Row<double> (&rows)[corners]) const {
    Nodal<Row<double>> variables;
    for (int a = 0; a < corners; ++a)
      variables.at[a] = Row<double>::variable(u.at[a], a);
    equation.add_residual(cell, variables, kappa, rows);
  }
};

using Array = ScalarArray<Exec, double, 1, Layout::right>;

void time_side(const Table &table, int side) {
  Exec exec;
  const Mesh mesh = unit_cube(side, 1);
  const Graph graph = graph_of(mesh);
  std::vector<double> field(mesh.nodes.size());
  for (size_t i = 0; i < field.size(); ++i)
    field[i] = 2 + std::sin(static_cast<double>(i));
  const Assembly<Exec> assembly(exec, mesh, graph, field);
  Array u({field.size()}), residual({mesh.unknowns}), matrix({graph.indices.size()});
  u.assign(exec, field);

  const Equation equation{{0.3, 0.2, 0.1}, 1};
  const auto run = [&](auto element) {
    assembly.for_each_cell(AddRows<decltype(element)>{element}, u.const_view(), u.const_view(),
                           residual.view(), matrix.view());
    exec.synchronize();
  };
  const std::vector<std::function<void()>> paths{[&] { run(ByHand{equation}); },
                                                 [&] { run(Jacobian{equation}); },
                                                 [&] { run(SeededAtCorners{{equation}}); }};
  std::vector<double> expected;
  for (const auto &path : paths) {
    residual.assign(exec, std::vector<double>(mesh.unknowns));
    matrix.assign(exec, std::vector<double>(graph.indices.size()));
    path();
    std::vector<double> found = residual.entries(exec), values = matrix.entries(exec);
    found.insert(found.end(), values.begin(), values.end());
    if (expected.empty())
      expected = found;
    for (size_t k = 0; k < found.size(); ++k)
      require(std::fabs(found[k] - expected[k]) < 1e-12 / side, "an assembled entry");
  }
  const std::vector<double> seconds = interleaved_seconds(side < 64 ? 31 : 11, paths);
  table.row(side, seconds, {seconds[1] / seconds[0], seconds[2] / seconds[0]});
}

} // namespace

void ON_THIS_EXECUTOR(time_assembly)() {
  if (!introduce_here("Jacobian assembly"))
    return;
  const Table table(
      "assembly",
      "Microseconds for n^3 cells, on the CPU in one thread. Target: Dual / hand <= 1.1",
      {"by hand", "Dual", "at corners"}, {"Dual/hand", "corners/hand"});
  for (const int side : {16, 32, 64, Exec::is_host ? 96 : 128})
    time_side(table, side);
}

} // namespace bench
