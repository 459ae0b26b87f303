// What the library's table of distributions says of a block's stated prior.
#pragma once

#include "sampler/result/prior_facts.hpp"

namespace graft::io {

PriorCurves curves_to_store(const PriorFacts &prior);

// For the prior of a problem.
bool may_be_negative(const PriorFacts &prior);

} // namespace graft::io
