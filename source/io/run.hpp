// A whole problem, from its replicates to its result file.
#pragma once

#include "io/result.hpp"

#include <functional>

namespace graft::io {

// Refuses an output that cannot be written, or that is one of the problem's inputs.
void require_output(const Problem &problem, const std::string &path);

// finish iterates a replicate's sampler until it is done.
Result run(const Problem &problem, const std::string &output,
           const std::function<void(graft_sampler *, std::size_t replicate)> &finish);

} // namespace graft::io
