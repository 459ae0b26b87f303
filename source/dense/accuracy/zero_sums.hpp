// Finds a block whose columns, or rows, all add up to 0 but for rounding, as those of a rate matrix
// without its sum rule do. The rounding of a long sum can leave it too far from singular for
// probes.
#pragma once

#include "dense/lines.hpp"
#include "dense/structure.hpp"

#include <algorithm>
#include <cfloat>

namespace graft {

// The most that is left of a 0 if one of these terms is the rounded sum of the others.
inline double noise_of_sum(double terms, double size) { return terms * (DBL_EPSILON / 2) * size; }

template <class Exec>
std::vector<bool> find_zero_sums(Exec &exec, ConstMatrix a, Lines lines) {
  const size_t n = a.rows;
  Buffer<Exec> storage;
  const Matrix sums = storage.matrix(3, n);
  sum_lines(exec, n, lines, sums.row(0),
            [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return a(i, j); });
  sum_lines(exec, n, lines, sums.row(1),
            [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return std::fabs(a(i, j)); });
  sum_lines(exec, n, lines, sums.row(2),
            [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return a(i, j) != 0 ? 1.0 : 0.0; });
  const std::vector<double> host = to_host(exec, sums);
  std::vector<bool> is_zero(n);
  for (size_t k = 0; k < n; ++k)
    is_zero[k] = std::abs(host[k]) <= noise_of_sum(host[2 * n + k], host[n + k]);
  return is_zero;
}

template <class Exec>
bool has_zero_sums(Exec &exec, ConstMatrix a) {
  for (const Lines lines : {Lines::rows, Lines::columns}) {
    const std::vector<bool> is_zero = find_zero_sums(exec, a, lines);
    if (std::count(is_zero.begin(), is_zero.end(), true) < 2)
      continue;
    const Blocks blocks(ConstMatrix(to_host(exec, a).data(), a.rows, a.rows));
    for (size_t block = 0; block < blocks.count(); ++block) {
      const auto own = lines == Lines::rows ? blocks.rows_of(block) : blocks.columns_of(block);
      if (std::all_of(own.begin(), own.end(), [&](size_t k) { return is_zero[k]; }))
        return true;
    }
  }
  return false;
}

} // namespace graft
