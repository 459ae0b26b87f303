// When a stage has moved enough, and whether a run can be trusted.
#pragma once

#include "sampler/sampler.hpp"

namespace graft {

// How many more steps a stage takes before it is looked at again; 0 ends the stage.
std::size_t next_burst(const Stage &stage, const Progress &progress, const SamplerOptions &options);

// Whether max_stages or max_steps is about to cut the run short.
bool is_at_limit(const Progress &progress, const SamplerOptions &options);

// Throws GRAFT_INCOMPLETE or GRAFT_NOT_CONVERGED, with advice.
void require_done(const Progress &progress);
void require_converged(const Progress &progress, const SamplerOptions &options);

} // namespace graft
