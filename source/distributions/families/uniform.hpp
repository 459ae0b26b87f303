// p(x) is constant from low to high.
#pragma once

#include "distributions/normal_shape.hpp"

namespace graft {

struct UniformFamily : NormalShape {
  static constexpr const char *name = "uniform", *title = "a uniform";
  static constexpr std::array keys{key("low"), key("high")};

  static Distribution make(const Statement &given) {
    const double width = given.values[1] - given.values[0];
    given.require(width > 0 && std::isnormal(width),
                  "finite bounds with low < high, and a width that neither overflows nor is "
                  "subnormal");
    const Statement narrowed = given.within({given.values[0], given.values[1]});
    return narrowed.bound(uniform(narrowed.bounds.low, narrowed.bounds.high));
  }
};

} // namespace graft
