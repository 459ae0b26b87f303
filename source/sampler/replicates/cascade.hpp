// A run that starts from an earlier result. Each replicate starts from one of its own.
#pragma once

#include "sampler/replicates/plan.hpp"

namespace graft {

// Throws unless the earlier result has enough replicates, and was sampled with today's prior.
void require_sound_cascade(const RunPlan &plan);

Inversion with_cascade(const RunPlan &plan, size_t replicate);

// A few numbers for each parameter, which differ between any two priors that Graft itself gives.
std::vector<double> fingerprint_of_prior(const Inversion &inversion);

} // namespace graft
