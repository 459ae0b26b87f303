// The small blocks that are transposes of ones a little above them, as in a symmetric matrix. The
// CPU's product reads those twins again, from cache, and so moves about half the bytes.
#pragma once

#include "sparse/bsr.hpp"

#include <graft/detail/packs.hpp>

namespace graft {

template <class T>
class MirroredBlocks {
public:
  static constexpr int largest_block = 4;

  // If they are many, replaces a by a matrix of the other blocks. Otherwise it holds none.
  void take_from(std::shared_ptr<const Bsr<T>> &a);

  // Adds those of a block row, times x. rest is what take_from left.
  template <int B>
  void add(const Bsr<T> &rest, size_t row, const T *x, T *sums) const {
    if constexpr (B != 0 && B <= largest_block) {
      if (starts_.empty())
        return;
      // A vector of four holds three numbers and one that follows them, whose lane is ignored.
      using Pack = scalars::PackOf<T, B == 3 ? 4 : B>;
      using Unaligned = typename Pack::Unaligned;
      typename Pack::Type products[B] = {};
      const T *own_blocks = rest.values.data() + rest.starts[row] * B * B, *own_x = x + row * B;
      for (std::int64_t k = starts_[row]; k < starts_[row + 1]; ++k) {
        const T *twin = own_blocks - size_t{twins_[k].blocks_back} * B * B;
        const typename Pack::Type part =
            *reinterpret_cast<const Unaligned *>(own_x - size_t{twins_[k].rows_back} * B);
        for (size_t i = 0; i < B; ++i)
          products[i] += part * *reinterpret_cast<const Unaligned *>(twin + i * B);
      }
      for (int i = 0; i < B; ++i)
        for (int j = 0; j < B; ++j)
          sums[i] += products[i][j];
    }
  }

private:
  // From the row, and from its first block among the others.
  struct Twin {
    std::uint16_t rows_back, blocks_back;
  };

  std::vector<std::int64_t> starts_;
  std::vector<Twin> twins_;
};

} // namespace graft
