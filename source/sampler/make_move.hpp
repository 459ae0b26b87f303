// Builds a move of any kind.
#pragma once

#include "sampler/gaussian_walk.hpp"
#include "sampler/gibbs.hpp"
#include "sampler/hmc.hpp"
#include "sampler/random_walk.hpp"
#include "sampler/sampler.hpp"
#include "sampler/walk_move.hpp"

#include <memory>

namespace graft {

template <class Exec>
std::unique_ptr<Move> make_move(MoveKind kind, Exec &exec, const Communicator &communicator,
                                Population<Exec> &population) {
  if (kind == MoveKind::gibbs)
    return std::make_unique<Gibbs<Exec>>(exec, population);
  if (kind == MoveKind::hmc)
    return std::make_unique<Hmc<Exec>>(exec, communicator, population);
  if (kind == MoveKind::pcn)
    return std::make_unique<Pcn<Exec>>(exec, communicator, population);
  if (population.model().gaussian_form() != nullptr)
    return std::make_unique<WalkMove<Exec, GaussianWalk<Exec>>>(exec, communicator, population);
  return std::make_unique<WalkMove<Exec, RandomWalk<Exec>>>(exec, communicator, population);
}

} // namespace graft
