// What a profiled program would take under graft run, from timing Graft here on calls of its
// shapes.
#pragma once

#include "gsl/run_profile.hpp"

namespace graft::gsl {

// load_seconds is what it takes to load the libraries. graft run and the program each do that, and
// each look for the GPU.
Forecast forecast(const RunProfile &seen, size_t min_size, double load_seconds);

} // namespace graft::gsl
