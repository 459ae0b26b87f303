// The quantile of any family, from its log_mass. It runs on a device if that does, so a family may
// also draw with it.
#pragma once

#include "distributions/distribution.hpp"

namespace graft {

// Of lying below and above a point. They add up to 1, and the smaller one has the digits.
struct TailProbabilities {
  double below, above;
};

// Newton's method on the logarithm of the smaller tail's mass, kept within a bracket. If that tail
// ends at a bound, the variable is the logarithm of the distance from it, so that a quantile near
// the bound has relative precision too.
template <class Shape>
GRAFT_HOST_DEVICE double quantile_of(const Distribution &d, TailProbabilities p) {
  constexpr int most_steps = 200;
  const bool is_lower = p.below <= p.above;
  const double inward = is_lower ? 1 : -1;
  const double end = is_lower ? d.low : d.high;
  const double goal = std::log(is_lower ? p.below : p.above) - d.log_height;
  if (goal == -infinity)
    return end;

  double outer = end; // the tail has too little mass up to outer, and too much up to inner
  double inner = is_lower ? d.high : d.low;
  double t = d.mode != end ? d.mode : end + inward * Least{}(d.sd, (d.high - d.low) / 2);
  for (int k = 0; k < most_steps; ++k) {
    const double log_tail = Shape::log_mass(d, is_lower ? Interval{end, t} : Interval{t, end});
    const double lack = goal - log_tail;
    (lack > 0 ? outer : inner) = t;
    const double step = lack * std::exp(log_tail + Shape::energy(d, t));
    const double distance = std::fabs(t - end);
    double next = distance == infinity ? t + inward * step
                  : step < -distance   ? end + inward * distance * std::exp(step / distance)
                                       : t + inward * distance * std::expm1(step / distance);
    if (std::fabs(lack) < 1e-8 || (next == t && std::fabs(lack) < 1))
      return d.clamp(next);
    if (next == end)
      next = std::nextafter(end, t);
    const auto is_bracketed = [&](double x) {
      return inward * x > inward * outer && inward * x < inward * inner;
    };
    if (!is_bracketed(next)) {
      const double gap = (lack > 0 ? inner : outer) - t;
      const double stride = Greatest{}(d.sd, std::fabs(t - d.mode));
      next = t + std::copysign(Least{}(std::fabs(gap) / 2, stride), gap);
      if (!is_bracketed(next)) // no double lies between the two
        break;
    }
    t = next;
  }
  return t;
}

} // namespace graft
