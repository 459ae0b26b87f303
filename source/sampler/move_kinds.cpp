#include "sampler/move_kinds.hpp"

#include <array>

namespace graft {
namespace {

// In the order of MoveKind.
constexpr std::array<MoveTraits, 4> all_traits{{
    {"metropolis", 10, 20000, 6, 24, 88},
    {"pcn", 1, 20000, 8, 8, 33},
    {"hmc", 1, 500, 10, 8, 41},
    {"gibbs", 1, 2000, 5, 15, 13},
}};

} // namespace

const MoveTraits &traits_of(MoveKind move) { return all_traits.at(static_cast<size_t>(move)); }

std::optional<MoveKind> parse_move(const std::string &name) {
  for (size_t k = 0; k < all_traits.size(); ++k)
    if (name == all_traits.at(k).name)
      return static_cast<MoveKind>(k);
  if (name != "auto")
    throw Error(GRAFT_INVALID_ARGUMENT, "move is \"", name,
                "\", expected auto, gibbs, hmc, pcn or metropolis");
  return std::nullopt;
}

MoveKind choose_move(std::optional<MoveKind> wanted, const Model &model) {
  const bool is_linear = model.gaussian_form() != nullptr;
  if (wanted == MoveKind::gibbs && !is_linear)
    throw Error(GRAFT_INVALID_ARGUMENT, "the move gibbs needs a linear model");
  if (wanted == MoveKind::hmc && !model.has_gradient())
    throw Error(GRAFT_INVALID_ARGUMENT, "the move hmc needs a model with a gradient");
  return wanted.value_or(is_linear              ? MoveKind::gibbs
                         : model.has_gradient() ? MoveKind::hmc
                                                : MoveKind::pcn);
}

double bytes_needed(MoveKind move, size_t parameters, size_t samples) {
  const MoveTraits &traits = traits_of(move);
  const auto n = static_cast<double>(parameters);
  return sizeof(double) * ((traits.arrays * n + traits.vectors) * static_cast<double>(samples) +
                           traits.squares * n * n);
}

} // namespace graft
