// The prior of a [[parameters]] block.
#pragma once

#include "io/source.hpp"

#include <graft/prior.h>

namespace graft::io {

// Returns a digest of its type and numbers, by which a cascade knows that it is unchanged.
std::int64_t add_prior(const Table &table, size_t count, SourceReader &reader, graft_prior *prior);

} // namespace graft::io
