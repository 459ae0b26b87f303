// Makes the preconditioners of a square block-sparse matrix, on the host.
#pragma once

#include "sparse/matrix/bsr.hpp"

namespace graft {

// A is near (I + lower) D (I + upper), and equals it wherever A has a block. All three are padded
// to whole blocks.
template <class T>
struct IncompleteLu {
  Bsr<T> lower, inverse_diagonal, upper;
  bool suits_one_triangle; // of small blocks, and lower is upper's transpose but for rounding
};

// Of each block row in a triangular solve: one more than the highest among those that it needs.
template <class T>
std::vector<int> levels_of(const Bsr<T> &triangle, bool is_lower) {
  const std::size_t rows = triangle.block_rows();
  std::vector<int> levels(rows);
  for (std::size_t step = 0; step < rows; ++step) {
    const std::size_t row = is_lower ? step : rows - 1 - step;
    for (std::int64_t k = triangle.starts[row]; k < triangle.starts[row + 1]; ++k)
      levels[row] = std::max(levels[row], levels[triangle.indices[k]] + 1);
  }
  return levels;
}

// Both throw GRAFT_SINGULAR, with the row.
template <class T>
Bsr<T> invert_diagonal(const Bsr<T> &a, int threads);
template <class T>
IncompleteLu<T> factor_incompletely(const Bsr<T> &a, int threads);

} // namespace graft
