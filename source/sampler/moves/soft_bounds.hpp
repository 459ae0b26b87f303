// A smooth map from any z to an x between two bounds, either of which may be infinite:
//
//   x = low + s softplus((z - low) / s) - s softplus((z - high) / s).
//
// It bends only within a few s of a bound, so linear constraints among the parameters stay straight
// elsewhere, as they would not under a logit. With s as its sd, a parameter that is pressed against
// a bound, and so exponential, becomes logistic.
#pragma once

#include "core/arrays.hpp"

namespace graft {

class SoftBounds {
public:
  SoftBounds() = default;
  SoftBounds(Interval bounds, double softness)
      : bounds_(bounds), softness_(softness), inverse_softness_(1 / softness),
        greatest_slope_(-std::expm1((bounds.low - bounds.high) / softness)) {}

  GRAFT_HOST_DEVICE double to_x(double z) const {
    if (is_identity())
      return z;
    const double low = std::exp(-std::fabs(above_low(z)));
    const double high = std::exp(-std::fabs(below_high(z)));
    return clamp(clamp(z) + softness_ * std::log1p((low - high) / (1 + high)));
  }

  // Rounding can put x on a bound, whose z would be infinite.
  GRAFT_HOST_DEVICE double to_z(double x) const {
    if (is_identity())
      return x;
    const auto nearness = [](double distance) {
      return distance > 0 ? -std::expm1(-distance) : 1e-18;
    };
    return x + softness_ * std::log(nearness(above_low(x)) / nearness(below_high(x)));
  }

  // log dx/dz, up to a constant.
  GRAFT_HOST_DEVICE double log_slope(double z) const {
    if (is_identity())
      return 0;
    const double a = above_low(z);
    const double b = below_high(z);
    return std::fmin(a, 0.0) + std::fmin(b, 0.0) -
           std::log((1 + std::exp(-std::fabs(a))) * (1 + std::exp(-std::fabs(b))));
  }

  // The derivative by z of f(x) + log dx/dz, given that of f by x.
  GRAFT_HOST_DEVICE double pull_back(double z, double derivative) const {
    if (is_identity())
      return derivative;
    const double low = 1 / (1 + std::exp(-above_low(z)));
    const double high = 1 / (1 + std::exp(-below_high(z)));
    return greatest_slope_ * low * high * derivative + (high - low) * inverse_softness_;
  }

private:
  GRAFT_HOST_DEVICE bool is_identity() const {
    return bounds_.low == -infinity && bounds_.high == infinity;
  }
  GRAFT_HOST_DEVICE double above_low(double z) const {
    return (z - bounds_.low) * inverse_softness_;
  }
  GRAFT_HOST_DEVICE double below_high(double z) const {
    return (bounds_.high - z) * inverse_softness_;
  }
  GRAFT_HOST_DEVICE double clamp(double x) const {
    return std::fmin(std::fmax(x, bounds_.low), bounds_.high);
  }

  Interval bounds_{};
  double softness_ = 0, inverse_softness_ = 0, greatest_slope_ = 0;
};

// From z to a coordinate t. Where t is a logarithm, the soft bounds act on its value. Then z is
// like log x near 0, as the prior wants, and like x further out, where data would otherwise narrow
// it into a funnel.
struct BoundsMap {
  SoftBounds bounds;
  bool is_logarithm;

  GRAFT_HOST_DEVICE double to_t(double z) const {
    return is_logarithm ? std::log(bounds.to_x(z)) : bounds.to_x(z);
  }
  GRAFT_HOST_DEVICE double to_z(double t) const {
    return bounds.to_z(is_logarithm ? std::exp(t) : t);
  }
  GRAFT_HOST_DEVICE double log_slope(double z, double t) const {
    return bounds.log_slope(z) - (is_logarithm ? t : 0);
  }
  GRAFT_HOST_DEVICE double pull_back(double z, double t, double derivative) const {
    return bounds.pull_back(z, is_logarithm ? (derivative - 1) * std::exp(-t) : derivative);
  }
};

} // namespace graft
