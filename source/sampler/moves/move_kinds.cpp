#include "sampler/moves/move_kinds.hpp"

#include "model/gaussian_terms.hpp"

#include <array>

namespace graft {
namespace {

// In the order of MoveKind.
constexpr std::array<MoveTraits, 4> all_traits{{
    {"metropolis", 10, 200, 20000, 6, 26, 88},
    {"pcn", 1, 200, 20000, 8, 10, 33},
    {"hmc", 1, 200, 500, 10, 10, 47},
    {"gibbs", 1, 8, 2000, 5, 15, 13},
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

MoveKind choose_move(std::optional<MoveKind> wanted, const Model &model, const Model *background,
                     const Prior &prior) {
  const bool is_linear = is_gaussian_in_a_box(gaussian_terms(model, background), prior);
  const bool has_gradient =
      model.has_gradient() && (background == nullptr || background->has_gradient());
  if (wanted == MoveKind::gibbs && !is_linear)
    throw Error(GRAFT_INVALID_ARGUMENT, "the move gibbs needs a linear model, with normal or "
                                        "uniform priors on all but noise scales");
  if (wanted == MoveKind::hmc && !has_gradient)
    throw Error(GRAFT_INVALID_ARGUMENT, "the move hmc needs a model with a gradient",
                model.has_gradient() ? ", for its prior and earlier data too" : "");
  return wanted.value_or(is_linear      ? MoveKind::gibbs
                         : has_gradient ? MoveKind::hmc
                                        : MoveKind::pcn);
}

double bytes_needed(MoveKind move, size_t parameters, size_t samples, size_t parts) {
  constexpr double arrays_of_a_part = 2;
  constexpr double squares_of_a_part = 7;
  const MoveTraits &traits = traits_of(move);
  const auto n = static_cast<double>(parameters);
  const double more = parts > 1 ? static_cast<double>(parts - 1) : 0;
  return sizeof(double) * (((traits.arrays + more * arrays_of_a_part) * n + traits.vectors) *
                               static_cast<double>(samples) +
                           (traits.squares + more * squares_of_a_part) * n * n);
}

} // namespace graft
