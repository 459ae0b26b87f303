#include "distributions/distribution.hpp"

#include <algorithm>

namespace graft {

void require_resolvable(double position, double width, const char *cause) {
  if (!(width >= 1e-12 * std::abs(position) && width >= 1e-100 && width <= 1e100))
    throw Error(
        GRAFT_INVALID_ARGUMENT, cause, "a distribution of width ", width, " at ", position,
        ", which is beyond double precision; expected a width from 1e-100 to 1e100 and at least "
        "1e-12 of the position");
}

void Statement::require(bool condition, const char *need) const {
  if (condition)
    return;
  std::string given;
  for (size_t k = 0; k < values.size(); ++k)
    given += detail::join(k > 0 ? " and " : "", keys[k].name, " = ", values[k]);
  throw Error(GRAFT_INVALID_ARGUMENT, subject, " needs ", need, ", not ", given);
}

void Statement::require_location_and_scale(double location, double scale) const {
  require(std::isfinite(location) && scale > 0 && std::isnormal(scale),
          "a finite location and a finite scale > 0");
  require_resolvable(location, scale);
}

void Statement::refuse(const char *fault) const {
  throw Error(GRAFT_INVALID_ARGUMENT, subject, ' ', fault);
}

Statement Statement::within(Interval support) const {
  Statement narrowed = *this;
  narrowed.bounds = {std::max(support.low, bounds.low), std::min(support.high, bounds.high)};
  const bool is_ordered = bounds.low < bounds.high;
  if (!is_ordered || narrowed.bounds.low >= narrowed.bounds.high)
    throw Error(GRAFT_INVALID_ARGUMENT, subject, " needs low < high",
                is_ordered ? " with some of its support between them" : "",
                ", not low = ", bounds.low, " and high = ", bounds.high);
  return narrowed;
}

Distribution Statement::bound(Distribution whole) const {
  whole.transform.range = within(whole.transform.range).bounds;
  // A bound such as the largest double is out of any sample's reach, and its square would overflow.
  // One beyond the support has the coordinate NaN.
  constexpr double reach = 1e150;
  const double low = whole.transform.coordinate(bounds.low);
  const double high = whole.transform.coordinate(bounds.high);
  whole.low = low > -reach ? low : -infinity;
  whole.high = high < reach ? high : infinity;
  whole.mode = whole.clamp(whole.mean);
  return whole;
}

Distribution Statement::truncate(const Distribution &whole) const {
  Distribution cut = bound(whole);
  cut.sd = std::min(cut.sd, (cut.high - cut.low) / std::sqrt(12.0));
  require_resolvable(cut.mode, cut.sd, "truncation leaves ");
  return cut;
}

} // namespace graft
