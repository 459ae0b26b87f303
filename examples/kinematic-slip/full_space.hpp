// Displacement from a point of slip in an infinite, uniform elastic medium: the full-space solution
// of Aki and Richards' Quantitative Seismology, with its near, intermediate and far fields. There
// is no free surface, layering or attenuation.
#pragma once

#include <array>
#include <complex>

namespace kinematic {

using Vector = std::array<double, 3>;
using Motion = std::array<std::complex<double>, 3>;

struct Medium {
  double p_velocity, s_velocity;
};

// Unit vectors at right angles. The side that the normal points to moves along the slip.
struct Mechanism {
  Vector normal, slip;
};

// At this offset from a unit area whose slip is exp(i omega t). An omega of 0 gives the static
// displacement.
Motion full_space(Medium medium, const Mechanism &mechanism, const Vector &offset, double omega);

} // namespace kinematic
