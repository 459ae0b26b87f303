// The products of a block of size 2 to 4, and of its transpose, on the CPU.
#pragma once

#include <graft/detail/scalars/packs.hpp>

namespace graft {

// A block in registers. Three numbers go in a vector of four, after an idle lane.
template <class T, int B>
class SmallBlock {
public:
  static constexpr int width = B == 3 ? 4 : B, idle = width - B;
  using Pack = typename scalars::PackOf<T, width>::Type;
  using Unaligned = typename scalars::PackOf<T, width>::Unaligned;

  // The products of columns with parts of x, whose lanes are added only at the end.
  struct Dots {
    Pack columns[B] = {};

    T operator[](int j) const {
      T sum = columns[j][idle];
      for (int i = 1; i < B; ++i)
        sum += columns[j][idle + i];
      return sum;
    }
  };

  // y = x, in one piece with an idle lane of zero, since loads cannot forward from several stores.
  static void store(const T *x, T *y) {
    Pack part = {};
    for (int i = 0; i < B; ++i)
      part[idle + i] = x[i];
    *reinterpret_cast<Unaligned *>(y - idle) = part;
  }

  explicit SmallBlock(const T *values) {
    for (int j = 0; j < B; ++j)
      columns_[j] = *reinterpret_cast<const Unaligned *>(values + j * B - idle);
  }

  // y += A x, where the idle lane before y changes too.
  void add_product(const T *x, T *y) const {
    Pack sum = *reinterpret_cast<Unaligned *>(y - idle);
    for (int j = 0; j < B; ++j)
      sum += columns_[j] * x[j];
    *reinterpret_cast<Unaligned *>(y - idle) = sum;
  }

  // dots += A^T x, where the idle lane before x is read too.
  void add_transposed_product(const T *x, Dots &dots) const {
    const Pack part = *reinterpret_cast<const Unaligned *>(x - idle);
    for (int j = 0; j < B; ++j)
      dots.columns[j] += columns_[j] * part;
  }

private:
  Pack columns_[B];
};

// Calls run(size), with the block size as a constant.
template <class Run>
void with_small_block(int block, Run run) {
  if (block == 2)
    run(std::integral_constant<int, 2>());
  else if (block == 3)
    run(std::integral_constant<int, 3>());
  else
    run(std::integral_constant<int, 4>());
}

} // namespace graft
