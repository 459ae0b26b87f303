// The sampler moves a coordinate t, and a model sees the value x(t). In t no prior has heavy tails
// or spans decades, so a population's mean and covariance describe it.
#pragma once

#include "core/arrays.hpp"

namespace graft {

struct Transform {
  // For light tails, x = t. For a positive variable, x = exp t. For heavy tails, x = location +
  // scale sinh t. For a density with a pole or a zero at each end, x = location + scale / (1 +
  // exp(-t)).
  enum Kind { none, exp, sinh, logistic };

  Kind kind = none;
  Interval range{lowest_finite, -lowest_finite}; // of x
  double location = 0, scale = 1;

  static Transform positive() {
    return {exp, {std::numeric_limits<double>::min(), -lowest_finite}};
  }

  // In range for any t, NaN included.
  GRAFT_HOST_DEVICE double value(double t) const {
    const double x = kind == none  ? t
                     : kind == exp ? std::exp(t)
                                   : location + scale * standard_value(t);
    return x > range.low ? Least{}(x, range.high) : range.low;
  }

  // dx/dt
  GRAFT_HOST_DEVICE double slope(double t) const {
    if (kind == none)
      return 1;
    if (kind == exp)
      return std::exp(t);
    const double cosh = std::cosh(t);
    return scale * (kind == sinh ? cosh : 0.5 / (1 + cosh));
  }

  // NaN for a value that no coordinate has.
  double coordinate(double x) const {
    if (kind == none)
      return x;
    if (kind == exp)
      return std::log(x);
    const double z = (x - location) / scale;
    return kind == sinh ? std::asinh(z) : std::log(z) - std::log1p(-z);
  }

private:
  GRAFT_HOST_DEVICE double standard_value(double t) const {
    return kind == sinh ? std::sinh(t) : 1 / (1 + std::exp(-t));
  }
};

} // namespace graft
