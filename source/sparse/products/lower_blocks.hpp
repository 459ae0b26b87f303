// One triangle of a symmetric matrix of small blocks, on the CPU. A block that is read once serves
// for its transpose too.
#pragma once

#include "sparse/matrix/bsr.hpp"

namespace graft {

// Whether the transpose of block k stands in the mirrored place.
template <class T>
bool has_twin(const Bsr<T> &a, size_t row, std::int64_t k) {
  const auto column = static_cast<size_t>(a.indices[k]), size = static_cast<size_t>(a.block);
  const std::int64_t twin = a.find(column, static_cast<int>(row));
  if (twin == a.starts[column + 1] || static_cast<size_t>(a.indices[twin]) != row)
    return false;
  for (size_t i = 0; i < size; ++i)
    for (size_t j = 0; j < size; ++j)
      if (a.block_at(k)[j * size + i] != a.block_at(twin)[i * size + j])
        return false;
  return true;
}

// Column by column, in ascending rows.
template <class T>
struct LowerBlocks {
  static bool suit(int block) { return block >= 2 && block <= 4; }

  // The transposes of those blocks of an upper triangle whose numbers are taken.
  template <class Taken>
  LowerBlocks(const Bsr<T> &upper, Taken is_taken) : block(upper.block), starts{0} {
    for (size_t row = 0; row < upper.block_rows(); ++row) {
      for (std::int64_t k = upper.starts[row]; k < upper.starts[row + 1]; ++k)
        if (is_taken(k))
          rows.push_back(upper.indices[k]);
      starts.push_back(static_cast<std::int64_t>(rows.size()));
    }
    T *next = room.reserve(1 + rows.size() * upper.block_area());
    *next++ = 0; // NOLINT(clang-analyzer-core.NullDereference): the size is at least 1
    for (std::int64_t k = 0; k < upper.starts.back(); ++k)
      for (int i = 0; is_taken(k) && i < block; ++i)
        for (int j = 0; j < block; ++j)
          *next++ = upper.block_at(k)[j * block + i];
  }

  size_t columns() const { return starts.size() - 1; }
  const T *values() const { return room.data() + 1; }

  int block;
  std::vector<std::int64_t> starts;
  std::vector<int> rows;
  Buffer<Cpu, T> room; // begins with a number for SmallBlock's idle lane
};

} // namespace graft
