// The prior of each block, in a result file.
#pragma once

#include "io/hdf5.hpp"
#include "sampler/result/blocks.hpp"

namespace graft::io {

inline hdf5::Axis entries_of(const ParameterBlock &block) {
  return {block.name + "_dim_0", block.count};
}

void write_prior(const hdf5::Object &file, const ParameterBlock &block);
// Each block with its prior, in the order in which they were written.
std::vector<ParameterBlock> read_blocks(const hdf5::Object &file);
// At least what write_prior will add to the file, once the block has its draws.
double stored_prior_bytes(const ParameterBlock &block);

} // namespace graft::io
