// Ranks whose models differed would pool samples of different posteriors. All ranks call these,
// between stages.
#pragma once

#include "sampler/replicates/replicate.hpp"

namespace graft {

// Two rows of all parameters.
std::vector<double> roots_first_samples(const Replicate &replicate);
// At those points.
void require_same_scores(const Devices &devices, const std::vector<Part> &datasets,
                         const Replicate &replicate, const std::vector<double> &points);
// A keener check of users' models, for a replicate that is done.
void require_same_posterior(const Devices &devices, const std::vector<Part> &datasets,
                            const Replicate &replicate);

} // namespace graft
