// The nearly full diagonals of a matrix without blocks, for the CPU. They need no indices and are
// read in vectors. One that equals its mirror image shares its values, and finds them in cache.
#pragma once

#include "core/vector_product.hpp"
#include "sparse/matrix/bsr.hpp"

namespace graft {

template <class T>
class Diagonals {
public:
  explicit Diagonals(const Bsr<T> &a);

  // Of those held, as column - row, in ascending order.
  const std::vector<int> &offsets() const { return offsets_; }

  // y = alpha (these diagonals) x + beta y, in the rows from first to last.
  void multiply(size_t first, size_t last, const VectorProduct<T> &product) const;

private:
  // Rows whose sums stay in registers.
  static constexpr size_t strip_rows = 256 / sizeof(T);

  struct Diagonal {
    size_t first_row, first_column, size;
    const T *values; // zeros stand for missing entries
  };

  void store(const std::vector<std::vector<T>> &values);
  bool multiply_strip(size_t top, const VectorProduct<T> &product) const;
  void multiply_edge(size_t top, size_t bottom, const VectorProduct<T> &product) const;

  std::vector<int> offsets_;
  std::vector<Diagonal> diagonals_;
  Buffer<Cpu, T> values_;
};

// Calls visit(k, d) for each entry k of a row, whose offset is offsets[d], or none if d is -1.
template <class T, class Visit>
void match_offsets(const Bsr<T> &a, size_t row, const std::vector<int> &offsets, Visit visit) {
  auto next = offsets.begin();
  for (std::int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k) {
    const int offset = a.indices[k] - static_cast<int>(row);
    while (next != offsets.end() && *next < offset)
      ++next;
    visit(k, next != offsets.end() && *next == offset ? next - offsets.begin() : -1);
  }
}

} // namespace graft
