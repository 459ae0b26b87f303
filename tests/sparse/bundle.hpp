// A user's scalar type with lanes.
#pragma once

#include <graft/lanes.hpp>

#include <functional>

namespace test {

struct Bundle {
  static constexpr int width = 5;
  double at[width];

  template <class Operation>
  GRAFT_HOST_DEVICE Bundle with(Bundle other, Operation operation) const {
    for (int k = 0; k < width; ++k)
      other.at[k] = operation(at[k], other.at[k]);
    return other;
  }
  GRAFT_HOST_DEVICE Bundle operator-(const Bundle &other) const {
    return with(other, std::minus{});
  }
  GRAFT_HOST_DEVICE Bundle operator*(const Bundle &other) const {
    return with(other, std::multiplies{});
  }
};

} // namespace test

template <>
struct graft::LanesOf<test::Bundle> {
  using Real = double;
  static constexpr int count = test::Bundle::width;

  GRAFT_HOST_DEVICE static double &of(test::Bundle &scalar, int lane) { return scalar.at[lane]; }
};
