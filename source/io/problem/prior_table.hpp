// The prior of a [[parameters]] block.
#pragma once

#include "io/problem/source.hpp"
#include "sampler/result/blocks.hpp"

#include <graft/prior.h>

namespace graft::io {

PriorFacts add_prior(const TomlTable &table, size_t count, SourceReader &reader,
                     graft_prior *prior);

} // namespace graft::io
