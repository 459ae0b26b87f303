// What serving GSL's factorisations needs beyond LAPACK's own steps, on either executor.
#pragma once

#include "core/arrays.hpp"
#include "dense/products/products.hpp"

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft::gsl {

// One step of a blocked LU, on the transpose: rows [k, k + width) have been factored from column k
// on, and have put those columns in the given order. Brings all other rows up to date.
template <class Exec>
void eliminate_panel(Exec &exec, Matrix m, size_t k, size_t width, const size_t *order,
                     double *room) {
  const size_t n = m.rows, next = k + width;
  for (const Matrix part : {m.block(0, k, k, n - k), m.block(next, k, n - next, n - k)}) {
    const Matrix old(room, part.rows, part.columns);
    exec.copy(part, old);
    exec.for_each(part.rows, part.columns,
                  [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { part(i, j) = old(i, order[j]); });
  }
  if (next == n)
    return;
  const Matrix upper = m.block(next, k, n - next, width);
  detail::level3(exec, {detail::Level3::trsm, false, false, true, 1, 0},
                 m.block(k, k, width, width), upper, upper);
  multiply(exec, -1, upper, m.block(k, next, width, n - next), 1,
           m.block(next, next, n - next, n - next));
}

// B <- op(T)^-1 B
template <class Exec>
void solve_triangle(Exec &exec, Operand triangle, bool is_lower, bool is_unit, Matrix b) {
  detail::level3(exec, {detail::Level3::trsm, true, is_lower, is_unit, 1, 0}, triangle, b, b);
}

// x <- U^-1 L^-1 x, or L^-T L^-1 x
template <class Exec>
void solve_factored(Exec &exec, ConstMatrix factors, bool is_lu, Matrix x) {
  solve_triangle(exec, factors, true, is_lu, x);
  solve_triangle(exec, {factors, !is_lu}, !is_lu, false, x);
}

// Replaces the row z by U^-1 L^-1 P A z, given the transpose of L and U.
template <class Exec>
void multiply_and_solve(Exec &exec, ConstMatrix a, ConstMatrix columns, const size_t *order,
                        Matrix z, double *spare) {
  const size_t n = a.rows;
  multiply_vector<Exec, double>(exec, 1, a, false, as_column(z.data, n), 0, as_column(spare, n));
  exec.for_each(n, [=] GRAFT_HOST_DEVICE(size_t k) { z(0, k) = spare[order[k]]; });
  for (const bool is_lower : {true, false})
    solve_triangle(exec, transposed(columns), !is_lower, is_lower, as_column(z.data, n));
}

// Sets x to the identity, and calls solve(T, B) on panels B of its columns, from the diagonal down,
// with the matching corner T of the factors. Leaving out the zeros above saves over half the work.
template <class Exec, class Solve>
void solve_for_lower_identity(Exec &exec, ConstMatrix factors, Matrix x, Solve solve) {
  const size_t n = x.rows, width = std::max<size_t>(n / 64 * 8, Exec::is_host ? 32 : 1024);
  set_identity(exec, x);
  for (size_t j = 0; j < n; j += width)
    solve(factors.block(j, j, n - j, n - j), x.block(j, j, n - j, std::min(width, n - j)));
}

// Column k of the source becomes column order[k].
template <class Exec>
void scatter_columns(Exec &exec, ConstMatrix from, const size_t *order, Matrix to) {
  exec.for_each(to.rows, to.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t k) { to(i, order[k]) = from(i, k); });
}

} // namespace graft::gsl
