// The CPU's product for a matrix without blocks: its nearly full diagonals, and the other entries.
#pragma once

#include "sparse/products/diagonals.hpp"
#include "sparse/products/row_groups.hpp"

namespace graft {

template <class T>
class ScalarRows {
public:
  explicit ScalarRows(const Bsr<T> &a);

  void multiply(Cpu &exec, const VectorProduct<T> &product) const;

private:
  size_t bytes_;
  Diagonals<T> diagonals_;
  RowGroups<T> rest_;
  std::vector<size_t> window_starts_{0};
};

} // namespace graft
