// New values on the same pattern, as in a Newton or time loop.
#include "bench.hpp"
#include "graft.hpp"
#include "memory.hpp"
#include "parts.hpp"
#include "stencils.hpp"

#include <cmath>
#include <cstdio>

namespace bench {
namespace {

// The conductivity changes by a factor of up to exp(amplitude).
System step(const Grid &grid, double amplitude) {
  const Equation equation{[&](Point p) {
    const auto [u, v, w] = grid.position(p);
    return std::exp(amplitude * 64 * u * (1 - u) * v * (1 - v) * w * (1 - w));
  }};
  return with_smooth_solution(finite_volumes(grid, equation), grid);
}

Handle<double> copy_to_gpu(const Values &values) {
  constexpr int host_to_device = 1;
  const size_t bytes = values.size() * sizeof(double);
  void *copy = nullptr;
  require(call_cuda("cudaMalloc", &copy, bytes) &&
              call_cuda("cudaMemcpy", copy, static_cast<const void *>(values.data()), bytes,
                        host_to_device),
          "the values cannot be copied to the GPU");
  return {static_cast<double *>(copy), [](double *p) { call_cuda<void *>("cudaFree", p); }};
}

// The solver goes back and forth between the systems; update gives it the values of one. The first
// step is the warm-up.
void measure(const char *name, const Solver &solver, const std::array<const System *, 2> &systems,
             int runs, const std::function<void(int)> &update) {
  Values updates, solves;
  Entry last;
  for (int run = 0; run <= runs; ++run) {
    const int k = (run + 1) % 2;
    const double seconds = seconds_of([&] { update(k); });
    last = enter(*systems[k], [&](Values &x) { return solve_with(solver, systems[k]->b, x); });
    require(last.is_right(), "the error after an update is " + brief(last.error));
    if (run > 0) {
      updates.push_back(seconds);
      solves.push_back(last.seconds);
    }
  }
  last.seconds = median(solves);
  std::printf("  Values from the %s\n  %-10s", name, "update");
  print_number(median(updates));
  std::printf("  %.2f times the solve (target: below 1)\n", median(updates) / last.seconds);
  print_entry("solve", last);
}

void measure_updates(const std::array<const System *, 2> &systems, int runs) {
  const bool is_on_gpu = uses_gpu();
  const Solver solver = make_solver(systems[0]->a);
  Values x(systems[0]->b.size());
  solve_with(solver, systems[0]->b, x);
  measure("host", solver, systems, runs, [&](int k) {
    require_success(graft_sparse_solver_set_values(solver.get(), systems[k]->a.values.data()));
    if (is_on_gpu)
      call_cuda("cudaDeviceSynchronize");
  });
  if (!is_on_gpu)
    return;
  const std::array copies{copy_to_gpu(systems[0]->a.values), copy_to_gpu(systems[1]->a.values)};
  measure("GPU", solver, systems, runs, [&](int k) {
    require_success(graft_sparse_solver_set_values_device(solver.get(), copies[k].get(), nullptr));
    call_cuda("cudaDeviceSynchronize");
  });
}

} // namespace

void newton(const Request &request) {
  const Grid grid = cube(8e6 * request.scale);
  for_each_system(request, {{"poisson-large", [&] { return step(grid, 0); }}},
                  [&](const std::string &, const System &first) {
                    const System second = step(grid, 1);
                    measure_updates({&first, &second}, request.runs > 0 ? request.runs : 3);
                  });
}

} // namespace bench
