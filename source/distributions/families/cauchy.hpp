// p(x) is proportional to 1 / (1 + z^2), where z = (x - location) / scale. The coordinate t =
// asinh z then has a density proportional to 1 / cosh t.
#pragma once

#include "distributions/distribution.hpp"

namespace graft {

struct CauchyFamily : Family {
  static constexpr const char *name = "cauchy", *title = "a Cauchy";
  static constexpr std::array keys{key("location"), key("scale")};

  static Distribution make(const Statement &given) {
    const double location = given.values[0];
    const double scale = given.values[1];
    given.require_location_and_scale(location, scale);
    Distribution whole{0, M_PI / 2};
    whole.transform = {Transform::sinh, Transform{}.range, location, scale};
    Distribution d = given.truncate(whole);
    const auto [from, to] = angles(d);
    if (to - from < 1e-9)
      given.refuse("has under 1e-9 of its mass between the bounds");
    d.log_height = -std::log(std::cosh(d.mode) * (to - from));
    return d;
  }

  GRAFT_HOST_DEVICE static double energy(const Distribution &d, double t) {
    return std::log(std::cosh(t) / std::cosh(d.mode));
  }

  GRAFT_HOST_DEVICE static double slope(const Distribution & /*d*/, double t) {
    return std::tanh(t);
  }

  // The integral of 1 / cosh t is 2 atan exp t. The difference of two is taken as one arctangent,
  // which keeps its digits in the tails.
  static double log_mass(const Distribution &d, Interval part) {
    const double half =
        std::atan2(-std::expm1(part.low - part.high), std::exp(part.low) + std::exp(-part.high));
    return std::log(2 * half * std::cosh(d.mode));
  }

  GRAFT_HOST_DEVICE static double draw(const Distribution &d, DrawSource source) {
    const auto [from, to] = angles(d);
    return std::asinh(std::tan(from + source.uniforms().first * (to - from)));
  }

private:
  // atan z at the two bounds. It is uniform between them.
  GRAFT_HOST_DEVICE static Interval angles(const Distribution &d) {
    return {std::atan(std::sinh(d.low)), std::atan(std::sinh(d.high))};
  }
};

} // namespace graft
