// A^+ = V^T diag(1 / lambda) V, over the eigenvalues that pass the cut-off.
#pragma once

#include "core/arrays.hpp"
#include "dense/accuracy/refiner.hpp"

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {

template <class Exec>
void divide_rows(Exec &exec, ConstMatrix from, const double *divisors, Matrix to) {
  exec.for_each(to.rows, to.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { to(i, j) = from(i, j) / divisors[i]; });
}

// |A v - lambda v| / |lambda| for the least eigenvalue that is kept. Its term is the largest of the
// pseudo-inverse, and the least accurate.
template <class Exec>
double error_of_term(Exec &exec, ConstMatrix a, ConstMatrix v, double lambda) {
  Buffer<Exec> storage;
  const Matrix residual = load(exec, storage, v);
  multiply(exec, 1 / lambda, v, a, -1, residual);
  const std::vector<double> entries = to_host(exec, residual);
  return std::sqrt(std::inner_product(entries.begin(), entries.end(), entries.begin(), 0.0));
}

// copy(from, to) moves a matrix between the caller's memory and the executor's. The rank and the
// result are written before any warning is thrown.
template <class Exec, class Copy>
void pseudo_invert(Exec &exec, ConstMatrix a, double cutoff, Matrix inverse, size_t &rank,
                   Copy copy) {
  const size_t n = a.rows;
  constexpr size_t lapack_limit = 32766; // of a workspace of 2 n^2 + 6 n + 1 that an int counts
  if (Exec::is_host && n > lapack_limit)
    throw Error(GRAFT_INVALID_ARGUMENT, "a has ", n, " rows, and without a GPU the limit is ",
                lapack_limit);
  require_memory<Exec>((Exec::is_host ? 3.0 : 5.01) * static_cast<double>(bytes_of<double>(n, n)),
                       "the eigenvectors of ", n, " rows");

  Buffer<Exec> vector_storage, value_storage, scaled_storage, result_storage;
  const Matrix vectors = vector_storage.matrix(n, n);
  copy(a, vectors);
  clear_upper_triangle(exec, vectors);
  require_finite(exec, "a", vectors);
  {
    Exec solver; // whose workspace goes with it
    solver.activate(exec.stream());
    diagonalise(solver, vectors, value_storage.reserve(n));
  }

  std::vector<double> values = to_host(exec, as_row(value_storage.data(), n));
  const double largest = std::max(-values.front(), values.back());
  const double least =
      largest *
      (cutoff > 0 ? cutoff : static_cast<double>(n) * std::numeric_limits<double>::epsilon());
  std::replace_if(
      values.begin(), values.end(), [&](double value) { return std::fabs(value) <= least; },
      infinity);
  const size_t count = n - std::count(values.begin(), values.end(), infinity);
  // They ascend, so without negative ones the rest lie at the end.
  const size_t first = values.front() == infinity ? n - std::max<size_t>(count, 1) : 0;

  const ConstMatrix kept = vectors.block(first, 0, n - first, n);
  const Matrix scaled = scaled_storage.matrix(kept.rows, n), result = result_storage.matrix(n, n);
  const auto is_less = [](double x, double y) { return std::fabs(x) < std::fabs(y); };
  const size_t weakest = std::min_element(values.begin(), values.end(), is_less) - values.begin();
  double error = 0;
  if (count > 0 && std::fabs(values[weakest]) < 1e-6 * largest) {
    copy(a, result);
    mirror_lower(exec, result, result);
    error = error_of_term(exec, result, vectors.block(weakest, 0, 1, n), values[weakest]);
  }
  divide_rows(exec, kept, load(exec, value_storage, values) + first, scaled);
  constexpr size_t band = 1024;
  for (size_t top = 0; top < n; top += band) {
    const size_t height = std::min(band, n - top);
    multiply(exec, transposed(scaled.block(0, top, kept.rows, height)),
             kept.block(0, 0, kept.rows, top + height), result.block(top, 0, height, top + height));
  }
  mirror_lower(exec, result, result);
  if (!std::isfinite(largest) || find_non_finite(exec, result.data, n * n) < n * n)
    throw Error(GRAFT_NUMERICAL_FAILURE, "the pseudo-inverse overflows; scale a");
  copy(result, inverse);
  rank = count;
  check_error(error, "the pseudo-inverse");
}

} // namespace graft
