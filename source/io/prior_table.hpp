// The prior of a [[parameters]] block.
#pragma once

#include "io/blocks.hpp"
#include "io/source.hpp"

#include <graft/prior.h>

namespace graft::io {

PriorFacts add_prior(const Table &table, size_t count, SourceReader &reader, graft_prior *prior);

} // namespace graft::io
