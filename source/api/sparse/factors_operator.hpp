// Sparse factors as an operator.
#pragma once

#include "api/sparse/placed_operator.hpp"

namespace graft {

// It applies the inverse of a square a, on the CPU.
template <class T>
SharedOperator<T> factors_of(const Bsr<T> &a);

} // namespace graft
