// The prior of one parameter. Parameters are independent.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"
#include "sampler/truncated_normal.hpp"

namespace graft {

// p(x) is proportional to exp(-((x - mean) * inverse_width)^2 / 2) on [low, high]. A normal prior
// has infinite bounds, and a uniform prior has inverse_width = 0.
struct Marginal {
  double mean; // before truncation
  double sd;   // after it
  double inverse_width, low, high;
  double mode, log_height; // log p(mode)

  static Marginal normal(double mean, double sd);
  static Marginal uniform(double low, double high);
  static Marginal truncated_normal(double mean, double sd, double low, double high);

  GRAFT_HOST_DEVICE bool is_bounded() const { return low > -infinity || high < infinity; }

  GRAFT_HOST_DEVICE double clamp(double x) const { return std::fmin(std::fmax(x, low), high); }

  GRAFT_HOST_DEVICE double log_density(double x) const {
    const double inside = log_height - about(mode).energy(x - mode);
    return (x >= low) & (x <= high) ? inside : -infinity; // no branch, so loads can overlap
  }

  // Of x - origin.
  GRAFT_HOST_DEVICE TruncatedNormal about(double origin) const {
    const double curvature = inverse_width * inverse_width;
    return {curvature, curvature * (origin - mean), {low - origin, high - origin}};
  }

  GRAFT_HOST_DEVICE double draw(RandomStream random, size_t sample, size_t parameter) const {
    if (!is_bounded())
      return mean + sd * random.normals({sample, 0, parameter}).first;
    const RatioOfUniforms sampler(about(mode));
    const auto attempt = [&](int k) {
      return sampler.attempt(random.uniforms({sample, size_t(k), parameter}));
    };
    return clamp(mode + first_success(attempt));
  }
};

using Prior = std::vector<Marginal>;

} // namespace graft
