// A model's parameters, as a functor that is templated on its scalar type sees them.
#pragma once

#include <graft/dual.hpp>

#include <cstddef>

namespace graft {

// T is double, or a Dual of fixed size whose derivatives are by parameters first, first + 1, ...
// An entry is made when it is read, so any number of parameters needs no storage.
template <class T>
class Parameters {
public:
  using Scalar = T;

  GRAFT_HOST_DEVICE Parameters(const double *values, std::size_t size, std::size_t first = 0)
      : values_(values), size_(size), first_(first) {}

  GRAFT_HOST_DEVICE std::size_t size() const { return size_; }

  GRAFT_INLINE T operator[](std::size_t k) const {
    if constexpr (std::is_arithmetic_v<T>)
      return values_[k];
    else
      return T::with_derivatives(values_[k], T{}.size(),
                                 [&](int i) { return first_ + i == k ? 1.0 : 0.0; });
  }

private:
  const double *values_;
  std::size_t size_, first_;
};

} // namespace graft
