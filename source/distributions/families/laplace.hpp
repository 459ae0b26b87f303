// p(x) is proportional to exp(-|x - location| / scale).
#pragma once

#include "distributions/distribution.hpp"

namespace graft {

struct LaplaceFamily : Family {
  static constexpr const char *name = "laplace", *title = "a Laplace";
  static constexpr std::array keys{key("location"), key("scale")};
  static constexpr bool vectorises = true;

  static Distribution make(const Statement &given) {
    const double location = given.values[0];
    const double scale = given.values[1];
    given.require_location_and_scale(location, scale);
    Distribution d = given.truncate({location, M_SQRT2 * scale, 1 / scale});
    const auto [below, above] = sides(d, d.mode, {d.low, d.high});
    d.log_height = -std::log(scale * (below + above));
    return d;
  }

  GRAFT_HOST_DEVICE static double energy(const Distribution &d, double t) {
    return std::fabs(t - d.mode) * d.inverse_width;
  }

  GRAFT_HOST_DEVICE static double slope(const Distribution &d, double t) {
    return std::copysign(d.inverse_width, t - d.mean);
  }

  static double log_mass(const Distribution &d, Interval part) {
    const double peak = Least{}(Greatest{}(d.mode, part.low), part.high);
    const auto [below, above] = sides(d, peak, part);
    return std::log((below + above) / d.inverse_width) - energy(d, peak);
  }

  // Picks a side of the mode, and then an exponential distance.
  GRAFT_HOST_DEVICE static double draw(const Distribution &d, DrawSource source) {
    const Two<double> u = source.uniforms();
    const auto [below, above] = sides(d, d.mode, {d.low, d.high});
    const bool is_below = u.first * (below + above) < below;
    const double distance = -std::log1p(-u.second * (is_below ? below : above)) / d.inverse_width;
    return is_below ? d.mode - distance : d.mode + distance;
  }

private:
  // The masses of exp(-|t - peak| / scale) / scale in the part, below and above the peak.
  GRAFT_HOST_DEVICE static Pair sides(const Distribution &d, double peak, Interval part) {
    return {-std::expm1((part.low - peak) * d.inverse_width),
            -std::expm1((peak - part.high) * d.inverse_width)};
  }
};

} // namespace graft
