// Decides who does a call. The shim is C++ without its run-time library, so that C programs link
// it.
#pragma once

#include "gsl/call.hpp"

#include <atomic>

namespace graft::shim {

// A call with less work goes straight to real. There is none until the shim has started.
struct SizeThreshold {
  std::atomic<std::size_t> least_work;
  void *real;
};

[[gnu::visibility("hidden")]] extern std::array<SizeThreshold, gsl::routines.size()> thresholds;

inline SizeThreshold &threshold_of(gsl::Routine routine) {
  return thresholds[static_cast<std::size_t>(routine)];
}

// Finds GSL and reads the settings, the first time.
void start();

// Every call that its threshold does not let through.
int dispatch(const gsl::Call &call, gsl::OriginalCall original, const void *caller);

} // namespace graft::shim
