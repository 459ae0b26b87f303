#include "sampler/moves/table.hpp"

namespace graft {

const std::vector<MoveTraits> &all_moves() {
  static const std::vector<MoveTraits> moves = Moves::traits();
  return moves;
}

const MoveTraits &move_named(const std::string &name) {
  std::string known = "auto";
  for (const MoveTraits &move : all_moves()) {
    if (name == move.name)
      return move;
    known += (&move == &all_moves().back() ? " or " : ", ") + std::string(move.name);
  }
  throw Error(GRAFT_INVALID_ARGUMENT, "move is \"", name, "\", expected ", known);
}

const MoveTraits &choose_move(const std::string &wanted, const MoveTarget &target,
                              const Communicator &ranks) {
  const auto unmet_need = [&](const MoveTraits &move) {
    return move.unmet_need != nullptr ? move.unmet_need(target) : nullptr;
  };
  if (wanted != "auto") {
    const MoveTraits &move = move_named(wanted);
    if (const char *need = unmet_need(move))
      throw Error(GRAFT_INVALID_ARGUMENT, "the move ", wanted, " needs ", need);
    return move;
  }
  // A model may have a gradient on one device only.
  for (const MoveTraits &move : all_moves())
    if (ranks.max(unmet_need(move) != nullptr ? 1 : 0) == 0)
      return move;
  throw Error(GRAFT_INTERNAL_ERROR, "no move takes this model");
}

double bytes_needed(const MoveTraits &move, size_t parameters, size_t samples, size_t parts) {
  constexpr double arrays_of_a_part = 2;
  constexpr double squares_of_a_part = 7;
  const auto n = static_cast<double>(parameters);
  const double more = parts > 1 ? static_cast<double>(parts - 1) : 0;
  return sizeof(double) * (((move.arrays + more * arrays_of_a_part) * n + move.vectors) *
                               static_cast<double>(samples) +
                           (move.squares + more * squares_of_a_part) * n * n);
}

} // namespace graft
