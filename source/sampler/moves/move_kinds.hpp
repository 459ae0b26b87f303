// What is known of each move before it exists.
#pragma once

#include "distributions/marginal.hpp"
#include "model/model.hpp"
#include "sampler/sampler.hpp"

#include <string>

namespace graft {

struct MoveTraits {
  const char *name;
  // Of steps between two looks at the population. Checkpoints may have to wait for those.
  size_t shortest_burst, longest_burst;
  size_t max_steps; // of a stage, by default
  // With the sampler and a linear model: arrays of parameters x samples, parameters x parameters
  // and samples.
  double arrays, squares, vectors;
};

const MoveTraits &traits_of(MoveKind move);

// "auto" gives nothing.
std::optional<MoveKind> parse_move(const std::string &name);

// Throws if the model lacks what the wanted move needs.
MoveKind choose_move(std::optional<MoveKind> wanted, const Model &model, const Model *background,
                     const Prior &prior);

// parts is Inversion::bulk().
double bytes_needed(MoveKind move, size_t parameters, size_t samples, size_t parts = 1);

} // namespace graft
