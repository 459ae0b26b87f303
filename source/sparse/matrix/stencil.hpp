// The matrix on which the block-sparse product is tuned and timed.
#pragma once

#include "sparse/matrix/bsr.hpp"

#include <cmath>

namespace graft {

// Over (-1/2, 1/2), since a card runs faster on zeros.
template <class T>
void scatter_values(Bsr<T> &a, std::size_t row) {
  for (std::uint64_t k = a.starts[row] * a.block_area(); k < a.starts[row + 1] * a.block_area();
       ++k)
    a.values.data()[k] =
        static_cast<T>(static_cast<double>(k * k * 0x9E3779B97F4A7C15 >> 11) * 0x1p-53 - 0.5);
}

// Seven blocks to a row, on a cube whose matrix has about this many bytes.
template <class T>
Bsr<T> make_stencil(int block, double bytes, int threads) {
  const double row_bytes = 7.0 * static_cast<double>(sizeof(T) * block * block + sizeof(int));
  const int side = std::max(static_cast<int>(std::lround(std::cbrt(bytes / row_bytes))), 2);
  const std::size_t n = std::size_t{1} * side * side * side * block;
  return assemble<T>(
      {n, n, block}, threads,
      [&](std::size_t row, auto add) {
        const auto point = static_cast<int>(row);
        add(point);
        for (const int step : {1, side, side * side}) {
          if (point / step % side > 0)
            add(point - step);
          if (point / step % side < side - 1)
            add(point + step);
        }
      },
      scatter_values<T>);
}

// What y = A x must move: the values, four bytes for each block and each block row, and x and y.
template <class T>
double product_bytes(const Bsr<T> &a) {
  const std::size_t blocks = a.indices.size();
  return static_cast<double>((blocks * a.block_area() + a.rows + a.columns) * sizeof(T) +
                             (blocks + a.block_rows()) * sizeof(int));
}

} // namespace graft
