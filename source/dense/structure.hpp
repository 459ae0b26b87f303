// The zeros of a matrix, and the independent blocks into which they split it.
#pragma once

#include "dense/system.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace graft {

// Bit j of row i is set where a(i, j) is not 0. It has no rows if the matrix is taken as full.
using Pattern = MatrixView<const std::uint64_t>;

constexpr size_t pattern_words(size_t n) { return (n + 63) / 64; }

// The columns of a row's nonzeros, in order.
template <class Visit>
void for_each_bit(const std::uint64_t *words, size_t count, Visit visit) {
  for (size_t word = 0; word < count; ++word)
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
      visit(static_cast<int>(64 * word) + __builtin_ctzll(bits));
}

// A matrix is taken as full, for the cost of reading these rows, if each of them nearly is.
inline std::array<size_t, 4> sampled_rows(size_t n) { return {0, n / 3, 2 * n / 3, n - 1}; }
inline bool is_nearly_full(size_t nonzeros, size_t n) { return 8 * nonzeros >= 7 * n; }
size_t count_nonzeros(const double *row, size_t n);

// An order of the rows and one of the columns that make a matrix block diagonal.
class Blocks {
public:
  struct Range {
    size_t first, size;
  };

  // The whole matrix as one block.
  explicit Blocks(size_t n) : n_(n) {}
  // Also one block if the pattern alone makes the matrix singular: LU will say where.
  Blocks(size_t n, Pattern pattern);
  explicit Blocks(ConstMatrix a); // on the host

  size_t count() const { return ends_.empty() ? 1 : ends_.size(); }
  Range operator[](size_t block) const;

  // Where row or column i of the block diagonal matrix lies in the original.
  size_t row(size_t i) const { return ends_.empty() ? i : rows_[i]; }
  size_t column(size_t j) const { return ends_.empty() ? j : columns_[j]; }
  // The same for all of a block.
  std::vector<size_t> rows_of(size_t block) const { return part_of(rows_, block); }
  std::vector<size_t> columns_of(size_t block) const { return part_of(columns_, block); }
  // Of the two permutations together.
  int sign() const;

  // The size of a full matrix that takes as long to factor.
  size_t equivalent_size() const;
  // With neighbours joined until they have at least this many rows.
  Blocks joined(size_t least) const;

private:
  std::vector<size_t> part_of(const std::vector<size_t> &order, size_t block) const;

  size_t n_;
  std::vector<size_t> rows_, columns_, ends_;
};

// Of a permutation.
int sign_of(std::vector<size_t> order);

} // namespace graft
