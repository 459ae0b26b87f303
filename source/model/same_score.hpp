// Whether a model's log densities are still what they were, with room for another compiler or
// device, and for a model that is random or fails by chance.
#pragma once

#include "core/arrays.hpp"
#include "core/communicator.hpp"

#include <functional>

namespace graft {

// All values that are not finite rule a sample out alike. Single precision gets its room only among
// scores with a far greater spread, so that a large constant hides no change.
bool is_same_score(double then, double now, double spread = infinity);

std::string describe_other_score(double then, double now);

// Scores some points, and is told whether to take the last one first. A solver that starts from its
// last answer then shows its error.
using Score = std::function<std::vector<double>(bool is_reversed)>;

// What several calls give at the same points.
struct Repeats {
  Repeats(size_t calls, const Score &score);

  std::vector<Interval> ranges; // of each point's finite scores, or else -infinity
  bool fails_by_chance = false;
};

// How the scores differ from those in then, in words, or "". A NaN there is not compared. All ranks
// call it, with as many points of their own.
std::string change_in_scores(const Communicator &ranks, const std::vector<double> &then,
                             const Score &score);

} // namespace graft
