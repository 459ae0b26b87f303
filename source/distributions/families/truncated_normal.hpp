// A normal distribution for which a problem file must give a bound.
#pragma once

#include "distributions/families/normal.hpp"

namespace graft {

struct TruncatedNormalFamily : NormalFamily {
  static constexpr const char *name = "truncated_normal", *title = "a truncated normal";
  static constexpr bool needs_bound = true;

  static Distribution make(const Statement &given) { return normalised(given.bound(whole(given))); }
};

} // namespace graft
