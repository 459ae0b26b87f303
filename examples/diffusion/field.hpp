// log kappa = the sum of xi_m mode_m(x): the leading terms of the Karhunen-Loeve expansion of the
// covariance sd^2 exp(-|x - y|_1 / length) on the unit cube, for xi of unit variance.
#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace diffusion {

struct Mode {
  // An eigenfunction on [0, 1], times the root of its eigenvalue.
  struct Wave {
    double amplitude, frequency, phase;
  };
  std::array<Wave, 3> waves;

  template <class T>
  T operator()(const std::array<T, 3> &x) const {
    using std::cos;
    T product = 1;
    for (int d = 0; d < 3; ++d)
      product *= waves[d].amplitude * cos(waves[d].frequency * x[d] - waves[d].phase);
    return product;
  }
};

// By falling eigenvalue.
std::vector<Mode> leading_modes(int count, double sd, double length);

} // namespace diffusion
