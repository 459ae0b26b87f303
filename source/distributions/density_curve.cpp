#include "distributions/density_curve.hpp"

#include <algorithm>

namespace graft {
namespace {

// Coordinates that span all but 2e-9 of the mass. One is the mode, where the density may have a
// corner, and they lie seven times closer there than at the ends.
std::vector<double> spread_about_mode(const Marginal &marginal, size_t count) {
  constexpr double tail = 1e-9;
  if (count == 0)
    return {};
  const double first = marginal.quantile({tail, 1 - tail});
  const double last = marginal.quantile({1 - tail, tail});
  const double peak = std::clamp(marginal.mode, first, last);
  const auto steps = static_cast<double>(count - 1);
  // A short side gets more than its share.
  const double below = std::sqrt(peak - first);
  const double steps_below = std::round(steps * below / (below + std::sqrt(last - peak)));
  std::vector<double> points(count, peak);
  for (size_t k = 0; k < count; ++k)
    if (const double offset = static_cast<double>(k) - steps_below; offset != 0) {
      const double u = offset < 0 ? -offset / steps_below : offset / (steps - steps_below);
      points[k] += ((offset < 0 ? first : last) - peak) * u * (1 + 3 * u) / 4;
    }
  return points;
}

} // namespace

void tabulate_density(const Marginal &marginal, Matrix table) {
  const auto set_row = [&](size_t row, double t, double x) {
    table(row, 0) = x;
    table(row, 1) =
        std::isinf(t) ? -infinity : marginal.log_density(t) - std::log(marginal.transform.slope(t));
    table(row, 2) = marginal.probabilities(t).below;
  };
  const Interval support = marginal.support();
  size_t row = 0;
  set_row(row++, marginal.low, support.low);
  for (const double t : spread_about_mode(marginal, table.rows - 2))
    set_row(row++, marginal.clamp(t), marginal.transform.value(t));
  set_row(row, marginal.high, support.high);
}

} // namespace graft
