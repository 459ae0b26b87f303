// What is known of each move before it exists. table.hpp lists the moves.
#pragma once

#include "distributions/marginal.hpp"
#include "model/model.hpp"

#include <string>
#include <vector>

namespace graft {

class Communicator;

// The density that a move must leave invariant. The background may be null.
struct MoveTarget {
  const Model &tempered;
  const Model *background;
  const Prior &prior;
};

struct MoveTraits {
  const char *name; // which options, results and checkpoints use
  // Of steps between two looks at the population. Checkpoints may have to wait for those.
  size_t shortest_burst, longest_burst;
  size_t max_steps; // of a stage, by default
  // With the sampler and a linear model: arrays of parameters x samples, parameters x parameters
  // and samples.
  double arrays, squares, vectors;
  // What the move needs and the target lacks, in words, or null. A move without it takes any
  // target.
  const char *(*unmet_need)(const MoveTarget &target) = nullptr;
};

// In the order in which "auto" prefers them.
const std::vector<MoveTraits> &all_moves();
// Throws if there is none.
const MoveTraits &move_named(const std::string &name);

// The wanted move, or for "auto" the first that the target allows on every rank. Throws if the
// target lacks what the wanted move needs.
const MoveTraits &choose_move(const std::string &wanted, const MoveTarget &target,
                              const Communicator &ranks);

// parts is Inversion::bulk().
double bytes_needed(const MoveTraits &move, size_t parameters, size_t samples, size_t parts = 1);

} // namespace graft
