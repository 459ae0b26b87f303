// The inner loop of the CPU's products and triangular solves with blocks.
#pragma once

#include "sparse/matrix/bsr.hpp"
#include "sparse/products/prefetch.hpp"

#include <graft/detail/scalars/packs.hpp>

#include <array>

namespace graft {

// Sums of blocks times their parts of x. B is the block size, or 0 if that is left to run time.
template <class T, int B>
class BlockRowSums {
public:
  using Sums = std::array<T, B != 0 ? B : largest_block_size>;

  // A last block that reaches past the matrix's edge gets a padded copy of its part of x.
  BlockRowSums(const Bsr<T> &a, const T *x)
      : values_(a.values.data()), indices_(a.indices.data()), x_(x), size_(a.block),
        edge_(a.columns / a.block) {
    std::copy(x + edge_ * a.block, x + a.columns, edge_x_.begin());
  }

  size_t size() const { return B != 0 ? B : size_; }

  void operator()(std::int64_t first, std::int64_t last, Sums &sums) const {
    if constexpr (B == 2 || B == 3)
      return sum_by_columns(first, last, sums);
    const size_t n = size();
    std::fill_n(sums.begin(), n, T{});
    for (std::int64_t k = first; k < last; ++k) {
      const T *x = part_of_x(k), *block = values_ + k * n * n;
      size_t j = 0;
      // Four columns at a time make one addition to the sums, which all the others wait for.
      for (; j + 4 <= n; j += 4, block += 4 * n) {
        prefetch_stream(block, 4 * n);
        GRAFT_SIMD
        for (size_t i = 0; i < n; ++i)
          sums[i] += block[i] * x[j] + block[n + i] * x[j + 1] + block[2 * n + i] * x[j + 2] +
                     block[3 * n + i] * x[j + 3];
      }
      prefetch_stream(block, (n - j) * n);
      for (; j < n; ++j, block += n) {
        GRAFT_SIMD
        for (size_t i = 0; i < n; ++i)
          sums[i] += block[i] * x[j];
      }
    }
  }

private:
  const T *part_of_x(std::int64_t k) const {
    const auto column = static_cast<size_t>(indices_[k]);
    return column != edge_ ? x_ + column * size() : edge_x_.data();
  }

  // Each column of a small block has its own sum, so that none waits for another. A vector of four
  // holds a column of three; the last one starts early, to stay inside the block.
  void sum_by_columns(std::int64_t first, std::int64_t last, Sums &sums) const {
    constexpr int width = B == 3 ? 4 : B, early = width - B;
    using Pack = scalars::PackOf<T, width>;
    typename Pack::Type columns[B] = {};
    for (std::int64_t k = first; k < last; ++k) {
      const T *x = part_of_x(k), *block = values_ + k * B * B;
      prefetch_stream(block, B * B);
      for (int j = 0; j < B; ++j)
        columns[j] += x[j] * *reinterpret_cast<const typename Pack::Unaligned *>(
                                 block + j * B - (j + 1 == B ? early : 0));
    }
    for (int i = 0; i < B; ++i) {
      sums[i] = columns[B - 1][i + early];
      for (int j = 0; j + 1 < B; ++j)
        sums[i] += columns[j][i];
    }
  }

  const T *values_;
  const int *indices_;
  const T *x_;
  size_t size_, edge_;
  Sums edge_x_{};
};

// Calls loop(BlockRowSums), in vector code and with the block size fixed if it is small.
template <int B = 8, class T, class Loop>
void with_row_sums(const Bsr<T> &a, const T *x, Loop loop) {
  if constexpr (B != 0) {
    if (a.block != B)
      return with_row_sums<(B > 2 ? B - 1 : 0)>(a, x, loop);
  }
  detail::run_vectorised([&] { loop(BlockRowSums<T, B>(a, x)); });
}

} // namespace graft
