// The default JacobianSolver: LU factors of the exact Jacobian, which last until the next update.
#pragma once

#include <graft/buffer.hpp>
#include <graft/jacobian_solver.hpp>
#include <graft/linalg.hpp>

#include <cmath>
#include <memory>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec>
struct DenseJacobian {
  DenseJacobian(Exec &exec, std::size_t n) : exec(exec) {
    require_memory<Exec>(std::pow(n, 2) * sizeof(double), "without a JacobianSolver, ", n,
                         " unknowns");
    columns = storage.matrix(n, n);
    units.reserve(2 * n);
    row_sums.reserve(n);
    pivots.reserve(n);
  }

  // Rows are scaled to sum to 1, so that the equations' units do not choose the pivots.
  void update(const StepJacobian &jacobian) {
    const std::size_t n = columns.rows;
    const Matrix a = columns;
    double *unit = units.data(), *sums = row_sums.data();
    exec.for_each(2 * n, [=] GRAFT_HOST_DEVICE(std::size_t i) { unit[i] = i == n ? 1 : 0; });
    for (std::size_t j = 0; j < n; ++j)
      jacobian.multiply(unit + n - j, a.row(j));
    exec.sum_columns(n, n, sums, [=] GRAFT_HOST_DEVICE(std::size_t j, std::size_t i) {
      return std::fabs(a(j, i));
    });
    exec.for_each(n, n, [=] GRAFT_HOST_DEVICE(std::size_t j, std::size_t i) {
      a(j, i) /= sums[i] > 0 ? sums[i] : 1;
    });
    if (const int zero = factor_lu(exec, a, pivots.data()); zero != 0)
      throw Error(GRAFT_SINGULAR, "the Jacobian is singular at unknown ", zero - 1);
  }

  void solve(const double *b, double *x) {
    const double *sums = row_sums.data();
    exec.for_each(columns.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) { x[i] = b[i] / sums[i]; });
    solve_lu(exec, columns, pivots.data(), as_row(x, columns.rows));
  }

  Exec &exec;
  Buffer<Exec> storage, units, row_sums; // every unit vector is a window on `units`
  Buffer<Exec, int> pivots;
  Matrix columns;
};

template <class Exec>
JacobianSolver dense_jacobian_solver(Exec &exec, std::size_t size) {
  const auto dense = std::make_shared<DenseJacobian<Exec>>(exec, size);
  return {[dense](const StepJacobian &, const double *b, double *x) { dense->solve(b, x); },
          [dense](const StepJacobian &jacobian) { dense->update(jacobian); }};
}

} // namespace graft::detail
