#pragma once

#include "gsl/call_counts.hpp"

namespace graft::shim {

// Call once, before record.
void start_recording(const char *folder);
// Call as a timed call starts, so that threads whose calls overlap have a file each.
void claim_counts();
// Into the calling thread's counts.
void record(gsl::Routine routine, const gsl::CallStatistics &call);

} // namespace graft::shim
