// A Markov kernel that leaves prior * likelihood^beta invariant, and tunes itself.
#pragma once

#include "sampler/noise.hpp"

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

class Move {
public:
  virtual ~Move() = default;

  // Call after every change to the population that the move did not make.
  virtual void begin(const StageSetting &stage) = 0;
  // Updates the population's samples and likelihoods, then adapts. Returns the acceptance rate.
  virtual double advance(size_t steps) = 0;
  // All that the move carries from one stage to the next, on the host or on the executor.
  virtual std::vector<Matrix> adaptation() = 0;
};

} // namespace graft
