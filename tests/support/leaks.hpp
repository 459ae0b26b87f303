// Many calls, and the heap that they must leave flat.
#pragma once

#include <graft/batch.h>
#include <graft/fixed_point.h>
#include <graft/legacy.h>

#include "dense/solution_checks.hpp"
#include "support/heap.hpp"

namespace test {

// Small calls of every sort, some of which fail. Returns whether all ended as they should.
inline bool make_calls(int count) {
  const auto assemble = [](const graft_cells *cells, void *) {
    std::fill_n(cells->a, cells->count, 1);
    return 0;
  };
  const auto update = [](const graft_cells *cells, void *) {
    std::fill_n(cells->converged, cells->count, 1);
    return 0;
  };
  Values a{4, 1, 1, 3, 0, 0, 1, 1};
  Values b{1, 2, 3, 4};
  Values x(4);
  const Padded matrix(2, 2, a);
  const Padded column(2, 1, b);
  const Padded result(2, 1);
  bool right = true;
  for (int round = 0; right && round < count / 10; ++round) { // freeing the factors is the tenth
    const auto factor = round % 2 == 0 ? graft_factor_lu : graft_factor_cholesky;
    Factors factors;
    right = solve_matrix(a.data(), b.data(), 2, x.data(), round) == 0 &&
            invert_matrix(a.data(), x.data(), 2) == 0 && factor(matrix, factors.out()) == 0 &&
            graft_factors_solve(factors, column.vector(), result.vector()) == 0 &&
            graft_factors_log_det(factors, x.data(), nullptr) == 0 &&
            graft_solve_batched(2, 2, a.data(), b.data(), x.data(), nullptr) == GRAFT_SINGULAR &&
            graft_fixed_point(2, 1, 5, assemble, update, nullptr, nullptr, nullptr, 1) == 0 &&
            graft_solve(column, column.vector(), result.vector()) == GRAFT_SHAPE_MISMATCH &&
            solve_matrix(nullptr, b.data(), 2, x.data(), round) == 4;
  }
  return right;
}

} // namespace test
