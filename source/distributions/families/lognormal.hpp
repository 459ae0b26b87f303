// The coordinate t = log x is normal, with the mean location and the sd scale.
#pragma once

#include "distributions/normal_shape.hpp"

namespace graft {

struct LognormalFamily : NormalShape {
  static constexpr const char *name = "lognormal", *title = "a lognormal";
  static constexpr std::array keys{key("location"), key("scale")};
  static constexpr bool is_logarithmic = true;

  static Distribution make(const Statement &given) {
    const double location = given.values[0];
    const double scale = given.values[1];
    given.require_location_and_scale(location, scale);
    given.require(std::abs(location) + 8 * scale <= 700,
                  "values that do not overflow, and takes the mean and sd of their natural "
                  "logarithm");
    Distribution whole = normal(location, scale);
    whole.transform = Transform::positive();
    return normalised(given.bound(whole));
  }
};

} // namespace graft
