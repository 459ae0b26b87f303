// Summaries of timings that a few interruptions do not move.
#pragma once

#include <algorithm>
#include <vector>

namespace graft::tune {

inline double quantile(std::vector<double> values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  std::sort(values.begin(), values.end());
  const double above = values[std::min(below + 1, values.size() - 1)];
  return values[below] + (place - static_cast<double>(below)) * (above - values[below]);
}

inline double median(const std::vector<double> &values) { return quantile(values, 0.5); }

} // namespace graft::tune
