// Graft's calls on random systems in host memory, on the device that is set. Each gives seconds per
// system, and checks its results.
#pragma once

#include "systems.hpp"
#include "timing.hpp"

#include <graft/batch.h>
#include <graft/legacy.h>

namespace bench {

inline double time_solve_matrix(Systems &systems) {
  const auto n = static_cast<int>(systems.n);
  Values x(systems.b.size());
  const double seconds = seconds_per_call(systems.count, [&](size_t k) {
    require_success(solve_matrix(systems.matrix(k), systems.right_side(k), n, &x[k * n], 0));
  });
  require_solutions(systems, x, "solve_matrix");
  return seconds;
}

inline double time_invert_matrix(Systems &systems) {
  const auto n = static_cast<int>(systems.n);
  Values inverses(systems.a.size());
  const double seconds = seconds_per_call(systems.count, [&](size_t k) {
    require_success(invert_matrix(systems.matrix(k), &inverses[k * n * n], n));
  });
  require_inverses(systems, inverses, "invert_matrix");
  return seconds;
}

inline double time_solve_batched(const Systems &systems) {
  Values x(systems.b.size());
  const double seconds = seconds_of([&] {
    require_success(graft_solve_batched(systems.count, systems.n, systems.a.data(),
                                        systems.b.data(), x.data(), nullptr));
  });
  require_solutions(systems, x, "graft_solve_batched");
  return seconds / static_cast<double>(systems.count);
}

} // namespace bench
