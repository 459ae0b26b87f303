// How the solvers see a scalar type. One that carries several independent numbers, such as the
// members of an ensemble, specialises LanesOf, and each lane then converges or fails by itself.
// Such a type is trivially copyable, and holds its lanes in order and nothing else.
#pragma once

#include <graft/detail/compiler.hpp>

namespace graft {

template <class Scalar>
struct LanesOf {
  using Real = Scalar;
  static constexpr int count = 1;

  GRAFT_HOST_DEVICE static Real &of(Scalar &scalar, int /*lane*/) { return scalar; }
};

} // namespace graft
