// How the count of iterations under multigrid grows with the grid.
#include "parts.hpp"
#include "sparse/grid_problems.hpp"

#include <graft/krylov.hpp>

#include <cstdio>

namespace bench {
namespace {

constexpr graft::KrylovLimits residual_test{1e-8, 10000, false};

using namespace test;
using graft::Cpu;

void print_count(const Grid &grid, const Medium &medium) {
  Cpu cpu;
  std::vector<double> a = grid.values(medium), b = grid.load();
  GridSystem<Cpu, double> system(cpu, grid, b, [&](int /*lane*/) { return a; });
  graft::Multigrid multigrid(cpu, system.a);
  const graft::KrylovReport report =
      (medium.drift == 0
           ? graft::Cg<Cpu, double>(cpu, grid.size()).solve(system.start(multigrid), residual_test)
           : graft::Gmres<Cpu, double>(cpu, grid.size())
                 .solve(system.start(multigrid), residual_test))[0];
  require(grid.residual(a, b, system.solution(0)) < 1.1e-8, "the residual");
  double entries = 0;
  for (const auto &level : multigrid.levels())
    entries += static_cast<double>(level.entries);
  std::printf(" %6d (%.2f)", report.iterations, entries / static_cast<double>(a.size()));
}

} // namespace

void count_iterations() {
  introduce("Iterations to 1e-8 under multigrid (and the entries of all levels over those of A)");
  const auto checkerboard = [](Point x) {
    const auto field = [&](int axis) { return static_cast<int>(5 * x[axis]); };
    return (field(0) + field(1) + field(2)) % 2 != 0 ? 1e6 : 1;
  };
  const std::pair<const char *, Medium> media[] = {
      {"smooth", {}},
      {"jumps of 1e6", {checkerboard}},
      {"weak along z", {smooth_field(0), {1, 1, 1e-3}}},
      {"strong along z", {smooth_field(0), {1e-3, 1e-3, 1}}},
      {"drift 20, GMRES", {smooth_field(0), {1, 1, 1}, 20}}};
  for (const Grid::Stencil stencil : {Grid::trilinear, Grid::seven_point}) {
    const Grid grids[] = {{16, stencil}, {32, stencil}, {64, stencil}};
    std::printf("%-16s %13s %13s %13s\n", stencil == Grid::trilinear ? "27 points" : "7 points",
                "16^3", "32^3", "64^3");
    for (const auto &[name, medium] : media) {
      std::printf("%-16s", name);
      for (const Grid &grid : grids)
        print_count(grid, medium);
      std::printf("\n");
    }
  }
}

} // namespace bench
