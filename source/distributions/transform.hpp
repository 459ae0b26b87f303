// The sampler moves a coordinate t, and a model sees the value x(t). In t no prior has heavy tails
// or spans decades, so a population's mean and covariance describe it.
#pragma once

#include "core/arrays.hpp"

namespace graft {

struct Transform {
  enum Kind { none, exp, sinh }; // x = t, exp t, or location + scale sinh t

  Kind kind = none;
  Interval range{lowest_finite, -lowest_finite}; // of x
  double location = 0, scale = 1;

  // In range for any t, NaN included.
  GRAFT_HOST_DEVICE double value(double t) const {
    const double x = kind == none ? t : kind == exp ? std::exp(t) : location + scale * std::sinh(t);
    return x > range.low ? Least{}(x, range.high) : range.low;
  }

  // dx/dt
  GRAFT_HOST_DEVICE double slope(double t) const {
    return kind == none ? 1 : kind == exp ? std::exp(t) : scale * std::cosh(t);
  }

  double coordinate(double x) const {
    return kind == none ? x : kind == exp ? std::log(x) : std::asinh((x - location) / scale);
  }
};

} // namespace graft
