// How the parts take their times, and on which device.
#pragma once

#include "bench.hpp"
#include "table.hpp"

#include <graft/status.h>

#include <functional>
#include <string>

namespace bench {

// The median of three runs after a warm-up, or of more if they are short.
double seconds_of(const std::function<void()> &prepare, const std::function<void()> &run);
double seconds_of(const std::function<void()> &run);

// The same, for each of count calls.
template <class Call>
double seconds_per_call(std::size_t count, const std::function<void()> &prepare, Call call) {
  const auto run = [&] {
    for (std::size_t k = 0; k < count; ++k)
      call(k);
  };
  return seconds_of(prepare, run) / static_cast<double>(count);
}

template <class Call>
double seconds_per_call(std::size_t count, Call call) {
  return seconds_per_call(
      count, [] {}, call);
}

// Returns false if it needs a GPU and there is none, or GRAFT_DEVICE is cpu. auto is then the CPU.
bool use_device(const std::string &device);

// What measure returns there, or none.
double on_device(const std::string &device, const std::function<double()> &measure);

} // namespace bench
