// The evidence's error, R-hat, and the verdict on a result.
#pragma once

#include "sampler/result/result.hpp"

namespace graft {

// Of one replicate's log evidence, from its stages alone.
double predicted_evidence_variance(const std::vector<StageRecord> &stages, size_t samples);

// Sets the diagnostics.
void diagnose(Result &result);

// The same, and then the warning if the replicates disagree.
void judge(Result &result);

} // namespace graft
