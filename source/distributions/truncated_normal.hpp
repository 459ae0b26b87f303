// The normal distribution on an interval, however far into a tail that lies.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"

namespace graft {

// p(t) is proportional to exp(-energy(t)) on the support. With no curvature it is exponential, and
// with no slope either, uniform.
struct TruncatedNormal {
  double curvature, slope;
  Interval support;

  GRAFT_HOST_DEVICE double energy(double t) const { return t * (slope + curvature / 2 * t); }

  GRAFT_HOST_DEVICE double mode() const {
    const double peak = -slope / Greatest{}(curvature, std::numeric_limits<double>::min());
    return Least{}(Greatest{}(peak, support.low), support.high);
  }

  // Of t - origin.
  GRAFT_HOST_DEVICE TruncatedNormal about(double origin) const {
    return {curvature, slope + curvature * origin, {support.low - origin, support.high - origin}};
  }

  struct Summary {
    double log_mass; // of exp(-energy)
    double mean, variance;
  };
  Summary summarise() const;
};

// Kinderman and Monahan's (1977) exact method: if (u, v) is uniform where u^2 <= p(v / u), then
// v / u follows p. One formula serves the middle and both tails, so a transform does not diverge,
// and since p is log-concave, half the attempts or more succeed.
class RatioOfUniforms {
public:
  // v is bounded by the extremes of t sqrt(p(t)), which lie where t energy'(t) = 2 or at an end.
  GRAFT_HOST_DEVICE explicit RatioOfUniforms(TruncatedNormal p)
      : mode_(p.mode()), p_(p.about(mode_)) {
    const double slope = std::fabs(p_.slope);
    const double reach = 4 / (slope + std::sqrt(slope * slope + 8 * p_.curvature));
    least_v_ = v_bound(Greatest{}(p_.support.low, -reach));
    v_range_ = v_bound(Least{}(p_.support.high, reach)) - least_v_;
  }

  // NaN is a failure. The quick logarithm decides all but the close calls.
  GRAFT_HOST_DEVICE double attempt(Two<double> uniforms) const {
    const double u = uniforms.first;
    const double t = (least_v_ + v_range_ * uniforms.second) / u;
    double excess = p_.energy(t) / 2 + detail::quick_log(static_cast<float>(u));
    if (std::fabs(excess) < 1e-4)
      excess = p_.energy(t) / 2 + std::log(u);
    return ((excess <= 0) & (t >= p_.support.low) & (t <= p_.support.high)) ? mode_ + t
                                                                            : not_a_number;
  }

private:
  // An even Taylor polynomial of exp(-e) lies above it, and within 2% for e <= 1.
  GRAFT_HOST_DEVICE double v_bound(double t) const {
    const double e = p_.energy(t) / 2;
    return t * (1 - e * (1 - e * (1.0 / 2 - e * (1.0 / 6 - e * (1.0 / 24)))));
  }

  double mode_;
  TruncatedNormal p_; // about its mode
  double least_v_ = 0, v_range_ = 0;
};

// Only NaN in the distribution can make so many fail.
constexpr int most_attempts = 64;

// The first of attempt(0), attempt(1), ... that is not NaN, or else 0.
template <class Attempt>
GRAFT_HOST_DEVICE double first_success(Attempt attempt) {
  for (int k = 0; k < most_attempts; ++k)
    if (const double value = attempt(k); !std::isnan(value))
      return value;
  return 0;
}

} // namespace graft
