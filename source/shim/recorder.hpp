#pragma once

#include "shim/tally.hpp"

namespace graft::shim {

// Call once, before record.
void start_recording(const char *folder);
// Call as a timed call starts, so that threads whose calls overlap have a tally each.
void claim_tally();
// Into the calling thread's tally.
void record(gsl::Routine routine, const gsl::Bin &call, bool has_other_signs = false);

} // namespace graft::shim
