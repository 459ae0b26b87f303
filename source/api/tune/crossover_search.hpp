// Finds the size from which the GPU wins, given a way to time both sides.
#pragma once

#include "api/tune/crossovers.hpp"

#include <cmath>
#include <functional>

namespace graft {

// Of one call.
struct DeviceSeconds {
  double cpu, gpu;
};

// Climbs 4, 6, 8, 12, 16, ... from first to last, which are among those sizes. The GPU must win
// twice in a row, or at the final size. The climb also ends once the GPU loses with a call so long
// that fixed costs cannot be the reason.
inline size_t find_crossover(size_t first, size_t last,
                             const std::function<DeviceSeconds(size_t)> &time) {
  constexpr double long_call = 0.1;
  size_t crossover = Crossover::never;
  double lost_at = 0;
  double lost_by = 0;
  for (size_t n = first; n <= last; n += n % 3 == 0 ? n / 3 : n / 2) {
    const auto [cpu, gpu] = time(n);
    const auto size = static_cast<double>(n);
    const double lead = std::log(cpu / gpu);
    if (lead <= 0) {
      crossover = Crossover::never;
      lost_at = size;
      lost_by = -lead;
      if (gpu > long_call)
        break;
    } else if (crossover != Crossover::never) {
      break;
    } else if (n == first) {
      crossover = n;
    } else { // where the times meet, if their ratio is a power of the size
      crossover = std::lround(lost_at * std::pow(size / lost_at, lost_by / (lost_by + lead)));
    }
  }
  return crossover;
}

} // namespace graft
