// The coordinate t = log x is uniform from log low to log high.
#pragma once

#include "distributions/normal_shape.hpp"

namespace graft {

struct LogUniformFamily : NormalShape {
  static constexpr const char *name = "log_uniform", *title = "a log-uniform";
  static constexpr std::array keys{key("low"), key("high")};
  static constexpr bool is_logarithmic = true;

  static Distribution make(const Statement &given) {
    const Interval ends{given.values[0], given.values[1]};
    given.require(ends.low > 0 && ends.low < ends.high && std::isnormal(ends.low) &&
                      std::isfinite(ends.high),
                  "finite bounds with 0 < low < high that are not subnormal");
    const Statement narrowed = given.within(ends);
    const auto [low, high] = narrowed.bounds;
    require_resolvable(1, (high - low) / high);
    Distribution whole = uniform(std::log(low), std::log(high));
    whole.transform = Transform::positive();
    return narrowed.bound(whole);
  }
};

} // namespace graft
