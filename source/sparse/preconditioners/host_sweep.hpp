// The CPU's triangular solve.
#pragma once

#include "sparse/matrix/bsr.hpp"
#include "sparse/products/row_groups.hpp"

namespace graft {

template <class T>
class HostSweep {
public:
  // A strict triangle of whole blocks.
  HostSweep(Bsr<T> triangle, bool is_lower);

  // Solves (I + triangle) x = D b, where x may be b. D has a block for each row, or is null for I.
  void solve(const T *d, const T *b, T *x) const;

private:
  void solve_by_entries(const T *d, const T *b, T *x) const;
  void solve_by_blocks(const T *d, const T *b, T *x) const;

  bool is_lower_;
  // One of them is empty. Both are stored in the order in which they are read.
  RowGroups<T> entries_;
  Bsr<T> blocks_{};
};

} // namespace graft
