// p(x) is proportional to exp(-z^2 / 2), where z = (x - mean) / sd.
#pragma once

#include "distributions/normal_shape.hpp"

namespace graft {

struct NormalFamily : NormalShape {
  static constexpr const char *name = "normal", *title = "a normal";
  static constexpr std::array keys{key("mean"), key("sd")};

  static Distribution make(const Statement &given) {
    const bool is_whole = given.bounds.low == -infinity && given.bounds.high == infinity;
    return is_whole ? whole(given) : normalised(given.bound(whole(given)));
  }

protected:
  static Distribution whole(const Statement &given) {
    const double mean = given.values[0];
    const double sd = given.values[1];
    given.require(std::isfinite(mean) && sd > 0 && std::isnormal(sd),
                  "a finite mean and a finite sd > 0 that is not subnormal");
    return normal(mean, sd);
  }
};

} // namespace graft
