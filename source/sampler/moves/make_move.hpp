// Builds a move of any kind.
#pragma once

#include "sampler/moves/gaussian_walk.hpp"
#include "sampler/moves/gibbs.hpp"
#include "sampler/moves/hmc.hpp"
#include "sampler/moves/random_walk.hpp"
#include "sampler/moves/scaled_gibbs.hpp"
#include "sampler/moves/walk_move.hpp"
#include "sampler/sampler.hpp"

#include <memory>

namespace graft {

template <class Exec>
std::unique_ptr<Move> make_move(MoveKind kind, Exec &exec, const Communicator &communicator,
                                Population<Exec> &population) {
  const std::vector<GaussianTerm> terms =
      gaussian_terms(population.model(), population.background());
  const bool has_scales = !scaled_groups(terms).empty();
  if (kind == MoveKind::gibbs && has_scales)
    return std::make_unique<ScaledGibbs<Exec>>(exec, population);
  if (kind == MoveKind::gibbs)
    return std::make_unique<Gibbs<Exec>>(exec, population);
  if (kind == MoveKind::hmc)
    return std::make_unique<Hmc<Exec>>(exec, communicator, population);
  if (kind == MoveKind::pcn)
    return std::make_unique<Pcn<Exec>>(exec, communicator, population);
  if (terms.size() == 1 && !has_scales && is_gaussian_in_a_box(terms, population.host_prior()))
    return std::make_unique<WalkMove<Exec, GaussianWalk<Exec>>>(exec, communicator, population);
  return std::make_unique<WalkMove<Exec, RandomWalk<Exec>>>(exec, communicator, population);
}

} // namespace graft
