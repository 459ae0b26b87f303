// Whether a log density is still what it was, with room for another compiler or device.
#pragma once

#include <graft/error.hpp>

#include <cmath>

namespace graft {

// All values that are not finite rule a sample out alike.
inline bool is_same_score(double then, double now) {
  if (!std::isfinite(then) || !std::isfinite(now))
    return std::isfinite(then) == std::isfinite(now);
  return std::abs(now - then) <= 0.01 + 1e-5 * std::abs(then);
}

inline std::string describe_other_score(double then, double now) {
  return detail::join("the model gives a sample the log density ", now, " in place of ", then);
}

} // namespace graft
