// A run that starts from an earlier result. Each replicate starts from one of its own.
#pragma once

#include "sampler/replicates/plan.hpp"

namespace graft {

// Throws unless the earlier result has enough replicates, and was sampled with today's prior.
void require_sound_cascade(const RunPlan &plan);

// That of the inversion's prior, at samples of the result, whose parameters lie where the list
// says.
std::vector<double> fingerprint_at(const Inversion &inversion, const Result &result,
                                   const std::vector<size_t> &parameters);

Inversion with_cascade(const RunPlan &plan, size_t replicate);

// Which of the earlier replicates has the same number as this one.
size_t earlier_replicate(const RunPlan &plan, size_t replicate);

} // namespace graft
