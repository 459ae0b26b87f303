// Sums and scalings of the rows or columns of a square matrix on an executor.
#pragma once

#include "core/arrays.hpp"

namespace graft {

template <class Exec>
std::vector<double> diagonal_of(Exec &exec, ConstMatrix a) {
  return to_host(exec, ConstMatrix(a.data, a.rows, 1, a.stride + 1));
}

// sums[i] = term(i, 0) + ... + term(i, n - 1)
template <class Exec, class Term>
void sum_square_rows(Exec &exec, size_t n, double *sums, Term term) {
  exec.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t i) {
    const double sum = team.sum(static_cast<int>(n), [&](int j) { return term(i, j); });
    if (team.is_leader())
      sums[i] = sum;
  });
}

enum class Lines { rows, columns };

template <class Exec, class Term>
void sum_lines(Exec &exec, size_t n, Lines lines, double *sums, Term &&term) {
  if (lines == Lines::rows)
    sum_square_rows(exec, n, sums, term);
  else
    exec.sum_columns(n, n, sums, term);
}

// Multiplies each line by 2 to its exponent. Complete on return.
template <class Exec>
void scale_lines(Exec &exec, ConstMatrix from, const std::vector<int> &host_exponents, Lines lines,
                 Matrix to) {
  Buffer<Exec, int> storage;
  const int *exponents = load(exec, storage, host_exponents);
  exec.for_each(to.rows, to.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    to(i, j) = std::ldexp(from(i, j), exponents[lines == Lines::rows ? i : j]);
  });
  exec.synchronize();
}

} // namespace graft
