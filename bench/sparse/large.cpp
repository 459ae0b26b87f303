// Graft alone on large systems, on the device that GRAFT_DEVICE gives and with all threads.
#include "elements.hpp"
#include "graft.hpp"
#include "memory.hpp"
#include "parts.hpp"
#include "stencils.hpp"

#include <cmath>
#include <cstdio>

namespace bench {
namespace {

System poisson(const Grid &grid) { return with_smooth_solution(finite_volumes(grid), grid); }

// What a solver holds after a solve, in bytes for each entry of the matrix.
Memory memory_held(const System &system) {
  Values x(system.b.size());
  const Memory before = memory_in_use();
  const Solver solver = make_solver(system.a);
  solve_with(solver, system.b, x);
  const Memory after = memory_in_use();
  const auto entries = static_cast<double>(system.a.values.size());
  return {(after.host - before.host) / entries, (after.gpu - before.gpu) / entries};
}

void measure(const System &system, int runs) {
  const Memory held = memory_held(system); // also the warm-up
  const Options options = default_options();
  Entry solver{whole_solve(system, options), "", none, 0};
  Entry operators{solve_by_operators(system), "", none, 0};
  repeat(system, {&solver, &operators}, runs);
  print_entry("solver", solver);
  print_entry("operators", operators);
  std::printf("  The solver holds %.1f bytes an entry on the host", held.host);
  if (!std::isnan(held.gpu))
    std::printf(", and %.1f on the GPU", held.gpu);
  std::printf(".\n");
}

} // namespace

void large(const Request &request) {
  const Grid small = cube(8e5 * request.scale), grid = cube(8e6 * request.scale);
  std::printf("Targets for poisson-large at scale 1: 0.5 s on a GPU, and 4 s on 16 cores.\n");
  // Code and contexts that are loaded once are no part of a solver's memory.
  memory_held(poisson(cube(1e5)));
  for_each_system(
      request,
      {{"poisson-small", [&] { return poisson(small); }},
       {"poisson-large", [&] { return poisson(grid); }},
       {"unstructured", [&] { return with_smooth_solution(simplices(grid), grid); }},
       {"permuted", [&] { return shuffled(poisson(grid)); }}},
      [&](const std::string &, const System &system) { measure(system, request.runs); });
}

} // namespace bench
