// Makes the preconditioners of a square block-sparse matrix, on the host.
#pragma once

#include "sparse/bsr.hpp"

namespace graft {

// A is near (I + lower) D (I + upper), and equals it wherever A has a block. All three are padded
// to whole blocks.
template <class T>
struct IncompleteLu {
  Bsr<T> lower, inverse_diagonal, upper;
};

// Both throw GRAFT_SINGULAR, with the row.
template <class T>
Bsr<T> invert_diagonal(const Bsr<T> &a, int threads);
template <class T>
IncompleteLu<T> factor_incompletely(const Bsr<T> &a, int threads);

} // namespace graft
