// A Markov kernel that leaves prior * likelihood^beta invariant, and tunes itself.
#pragma once

#include "sampler/chains/noise.hpp"
#include "sampler/moves/traits.hpp"

#include <memory>

namespace graft {

// What stays fixed during a stage.
struct StageSetting {
  double beta;
  size_t samples; // over all ranks
  double effective_samples;
  std::vector<double> sd; // of each parameter in the population
  MoveStreams streams;
  std::vector<double> mean{};
  int fits = 1; // of a shape to the population; more if the last shape is no guide
};

// What a move has changed since the stage began, besides the population. It means the same on every
// device, so coordinates whose order or signs depend on rounding have no place in it.
struct Position {
  std::vector<Matrix> arrays{}; // on the executor, with a column for each sample
  std::vector<double *> numbers{};
  std::vector<size_t *> counts{};
};

// Checkpoints store the adaptation and the position, so their order is part of that format.
class Move {
public:
  virtual ~Move() = default;

  // Call after every change to the population that the move did not make.
  virtual void begin(const StageSetting &stage) = 0;
  // Some steps of a burst. Updates the population's samples and likelihoods.
  virtual void take(size_t steps) = 0;
  // Ends the burst. Returns its acceptance rate.
  virtual double adapt() = 0;
  // Whether a burst gives the same bits however it is cut into takes.
  virtual bool can_pause() const = 0;

  // All that the move carries from one stage to the next, on the host or on the executor.
  virtual std::vector<Matrix> adaptation() = 0;
  virtual Position position() = 0;

  // A whole burst.
  double advance(size_t steps) {
    take(steps);
    return adapt();
  }
};

} // namespace graft
