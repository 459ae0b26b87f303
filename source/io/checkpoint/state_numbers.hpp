// A sampler's state without its rows, as the list of numbers that a checkpoint stores.
#pragma once

#include "sampler/sampler.hpp"

namespace graft::io {

std::vector<double> to_numbers(const SamplerState &state);
SamplerState from_numbers(const std::vector<double> &numbers);

} // namespace graft::io
