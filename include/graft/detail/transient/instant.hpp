// What a time step's residual is given: unknowns, rates and parameters as Duals that are made when
// they are read.
#pragma once

#include <graft/dual.hpp>
#include <graft/view.hpp>

#include <cstdint>

namespace graft::detail {

// Row 0 of a matrix is for the state, and row 1 + k for its sensitivity to parameter k.
struct Iterate {
  double time, shift; // shift = d(rate) / du
  Matrix values, rates;
  Matrix peaks; // the largest sizes before this step
  const double *parameters, *sizes;
};

enum class Argument { u, rate, parameter };

template <class Seeds>
class Instant {
public:
  using Scalar = typename Seeds::Scalar;

  GRAFT_HOST_DEVICE Instant(const Iterate &at, const Seeds &seeds) : at_(at), seeds_(seeds) {}

  GRAFT_INLINE double time() const { return at_.time; }
  GRAFT_INLINE Scalar u(std::size_t j) const {
    return seeds_(at_, Argument::u, j, at_.values(0, j));
  }
  GRAFT_INLINE Scalar rate(std::size_t j) const {
    return seeds_(at_, Argument::rate, j, at_.rates(0, j));
  }
  GRAFT_INLINE Scalar parameter(std::size_t k) const {
    return seeds_(at_, Argument::parameter, k, at_.parameters[k]);
  }

private:
  Iterate at_;
  Seeds seeds_;
};

// The residual's derivative is J x, or df/dp for one parameter if x is null.
struct DirectionSeeds {
  using Scalar = Dual<double, 1>;
  const double *x;
  std::size_t parameter;

  GRAFT_INLINE Scalar operator()(const Iterate &at, Argument argument, std::size_t j,
                                 double value) const {
    double change = 0;
    if (x == nullptr)
      change = argument == Argument::parameter && j == parameter ? 1 : 0;
    else if (argument != Argument::parameter)
      change = argument == Argument::u ? x[j] : at.shift * x[j];
    return Scalar::with_derivatives(value, 1, [&](int) { return change; });
  }
};

// Derivative 0 is f_rate z' + f_u z, for the row z. The others measure the terms of the row's
// equation: they move every argument by about its size, with a random sign, so their mean magnitude
// is at most sum_j |df/dx_j| size_j, and seldom far below its largest term.
struct TangentSeeds {
  static constexpr int probes = 3;
  using Scalar = Dual<double, 1 + probes>;
  std::size_t row;
  bool is_lenient; // whether a size is raised to the peak, and to norm times the user's size
  double norm;
  const double *change = nullptr; // if given, its entries are the sizes

  GRAFT_INLINE Scalar operator()(const Iterate &at, Argument argument, std::size_t j,
                                 double value) const {
    double tangent = 0, size = is_lenient && row == 0 ? std::fabs(value) : 0;
    if (argument != Argument::parameter) {
      const double least = is_lenient ? std::fmax(at.peaks(row, j), norm * at.sizes[j]) : 0;
      const double own = std::fabs(change != nullptr ? change[j] : at.values(row, j)) + least;
      if (change == nullptr)
        tangent = argument == Argument::u ? at.values(row, j) : at.rates(row, j);
      size = argument == Argument::u ? own : at.shift * own + std::fabs(tangent);
    }
    const std::uint64_t bits =
        scramble(8 * j + 2 * static_cast<std::size_t>(argument) + is_lenient);
    return Scalar::with_derivatives(value, 1 + probes, [&](int i) {
      return i == 0 ? tangent : size * random_factor(bits >> (16 * i));
    });
  }

  // An infinite slope excuses nothing.
  GRAFT_INLINE static double size_of_terms(const Scalar &f) {
    double terms = 0;
    for (int i = 1; i <= probes; ++i)
      terms += std::fabs(f.derivative(i)) / probes;
    return std::isfinite(terms) ? terms : 0;
  }

  // The residual over the size of its terms, which is the same in any units. A residual whose
  // rounding errors underflow counts as zero.
  static constexpr double least_terms = 1e-280;
  GRAFT_INLINE static double backward_error(double residual, double terms) {
    return std::fmin(std::fabs(residual) / (terms + least_terms), 1.0);
  }

  // From 1/2 to 1 in size, and of either sign, by the lowest 16 bits.
  GRAFT_INLINE static double random_factor(std::uint64_t bits) {
    const double random = static_cast<std::int16_t>(bits) * 0x1p-16;
    return random + std::copysign(0.5, random);
  }

  GRAFT_INLINE static std::uint64_t scramble(std::uint64_t x) {
    for (int round = 0; round < 3; ++round)
      x = (x ^ (x >> 32) ^ 1) * 0x9E3779B97F4A7C15 + 1; // 2^64 over the golden ratio
    return x ^ (x >> 32);
  }
};

} // namespace graft::detail
