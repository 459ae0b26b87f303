// The rules by which a random walk adapts, and by which a run is judged to have mixed.
#pragma once

#include "sampler/sampler.hpp"

namespace graft {

double initial_scale(std::size_t parameters);

// The scale that should give the best acceptance rate, given the rate seen at this one.
double adapt_scale(double scale, double acceptance, std::size_t parameters);

// How many more steps a stage takes before it adapts again; 0 ends the stage.
std::size_t next_burst(const Stage &stage, const Progress &progress, const SamplerOptions &options,
                       std::size_t parameters);

// Throws GRAFT_INCOMPLETE or GRAFT_NOT_CONVERGED, with advice.
void require_done(const Progress &progress);
void require_converged(const Progress &progress, const SamplerOptions &options);

} // namespace graft
