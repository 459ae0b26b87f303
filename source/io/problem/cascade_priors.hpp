// A prior that a model supplies has no numbers in the problem file, so a cascade compares what it
// does with what the earlier result has recorded.
#pragma once

#include "io/result/result.hpp"

namespace graft::io {

// parameters and datasets are the problem's own numbers for the earlier ones.
void require_same_model_priors(const FileLocation &place, const Result &earlier,
                               const Problem &problem, const std::vector<std::size_t> &parameters,
                               const std::vector<std::size_t> &datasets);

} // namespace graft::io
