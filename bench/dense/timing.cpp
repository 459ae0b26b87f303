#include "timing.hpp"

#include "bench.hpp"

#include <graft/device.h>

#include <algorithm>

namespace bench {

double seconds_of(const std::function<void()> &prepare, const std::function<void()> &run) {
  constexpr double enough_seconds = 0.025;
  const double first = median_seconds(3, prepare, run);
  const int runs = static_cast<int>(std::min(enough_seconds / first, 301.0));
  return runs > 3 ? median_seconds(runs, prepare, run) : first;
}

double seconds_of(const std::function<void()> &run) {
  return seconds_of([] {}, run);
}

bool use_device(const std::string &device) {
  static const bool gpu_found = has_gpu();
  require_success(graft_set_device(gpu_found ? device.c_str() : "cpu"));
  return gpu_found || device != "gpu";
}

double on_device(const std::string &device, const std::function<double()> &measure) {
  return use_device(device) ? measure() : none;
}

} // namespace bench
