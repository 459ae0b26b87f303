// The operands of BLAS, LAPACK and their CUDA twins. Only <graft/linalg.hpp> makes them.
#pragma once

namespace graft::detail {

template <class T>
struct ColumnMajor {
  T *data;
  int rows;
  int columns;
  int leading;
  bool transposed;
};

using In = ColumnMajor<const double>;
using Out = ColumnMajor<double>;

} // namespace graft::detail
