// The base of the families whose coordinate has the energy z^2 / 2 + constant, where z = (t - mean)
// * inverse_width. With inverse_width = 0 it is uniform.
#pragma once

#include "distributions/distribution.hpp"

namespace graft {

struct NormalShape : Family {
  GRAFT_HOST_DEVICE static double energy(const Distribution &d, double t) {
    return d.about(d.mode).energy(t - d.mode);
  }

  GRAFT_HOST_DEVICE static double slope(const Distribution &d, double t) {
    return d.about(t).slope;
  }

  static double log_mass(const Distribution &d, Interval part) {
    const double peak = Least{}(Greatest{}(d.mode, part.low), part.high);
    TruncatedNormal piece = d.about(peak);
    piece.support = {part.low - peak, part.high - peak};
    return piece.summarise().log_mass - energy(d, peak);
  }

  GRAFT_HOST_DEVICE static double draw(const Distribution &d, DrawSource source) {
    if (d.inverse_width == 0 && d.high - d.low == infinity)
      return d.mode;
    if (!d.is_bounded())
      return d.mean + d.sd * box_muller(source.uniforms()).first;
    const RatioOfUniforms sampler(d.about(d.mode));
    return d.mode + first_success([&](int k) { return sampler.attempt(source.uniforms(k)); });
  }

protected:
  static Distribution normal(double mean, double sd) {
    require_resolvable(mean, sd);
    return {mean, sd, 1 / sd, -infinity, infinity, mean, -std::log(sd) - log_two_pi / 2};
  }

  static Distribution uniform(double low, double high) {
    const double width = high - low;
    require_resolvable(low, width);
    const double middle = low + width / 2;
    return {middle, width / std::sqrt(12.0), 0, low, high, middle, -std::log(width)};
  }

  // Finds the sd and the height that the bounds leave.
  static Distribution normalised(Distribution d) {
    const TruncatedNormal::Summary summary = d.about(d.mode).summarise();
    d.sd = summary.variance > 0 ? std::sqrt(summary.variance) : 0;
    require_resolvable(d.mode, d.sd, "truncation leaves ");
    d.log_height = -summary.log_mass;
    return d;
  }
};

} // namespace graft
