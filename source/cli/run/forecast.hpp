// What a profiled program would take under graft run, from timing Graft here on calls of its
// shapes.
#pragma once

#include "cli/run/run_profile.hpp"

#include <string>

namespace graft::cli {

struct Forecast {
  std::array<double, gsl::routines.size()> seconds{}; // of each routine's calls
  double start_seconds = 0;                           // of each rank; 0 if no call would be served
  double gain = 1;
  std::string caveat;
};

// load_seconds is what it takes to load the libraries. graft run and the program each do that, and
// each look for the GPU.
Forecast forecast(const RunProfile &seen, size_t min_size, double load_seconds);

} // namespace graft::cli
