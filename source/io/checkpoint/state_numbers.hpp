// A sampler's state without its move and its rows, as the list of numbers that a checkpoint stores.
#pragma once

#include "sampler/sampler.hpp"

namespace graft::io {

std::vector<double> to_numbers(const SamplerState &state);
SamplerState from_numbers(const std::string &move, const std::vector<double> &numbers);

// In versions 1 and 2 the numbers begin with a code for the move. Removes it, and returns the name.
std::string take_move_code(std::vector<double> &numbers);

} // namespace graft::io
