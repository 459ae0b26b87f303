// Draws that show the marginals of a prior that has no closed form.
#pragma once

#include "sampler/replicates/plan.hpp"

namespace graft {

// draws x parameters, on this process alone. It is empty if they fail.
std::vector<double> draw_prior(const RunPlan &plan, size_t draws);

// To the blocks that need them.
void add_prior_draws(const RunPlan &plan, Result &result);

} // namespace graft
