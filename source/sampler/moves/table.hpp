// The table of moves. Each row is a type with the move's MoveTraits, and a function that makes it.
#pragma once

#include "sampler/moves/gibbs.hpp"
#include "sampler/moves/hmc.hpp"
#include "sampler/moves/pcn.hpp"
#include "sampler/moves/walk_move.hpp"

namespace graft {

template <class... Rows>
struct MoveTable {
  static std::vector<MoveTraits> traits() { return {Rows::traits...}; }

  // Null if there is none of that name.
  template <class Exec>
  static std::unique_ptr<Move> make(const std::string &name, Exec &exec, const Communicator &ranks,
                                    Population<Exec> &population) {
    std::unique_ptr<Move> move;
    ((name == Rows::traits.name && (move = Rows::make(exec, ranks, population))) || ...);
    return move;
  }
};

// "auto" takes the first that the target allows.
using Moves = MoveTable<GibbsRow, HmcRow, PcnRow, MetropolisRow>;

} // namespace graft
