// A Markov kernel that leaves prior * likelihood^beta invariant.
#pragma once

#include "sampler/metropolis.hpp"
#include "sampler/noise.hpp"

namespace graft {

// What stays fixed during a stage. The arrays lie on the executor.
struct StageSetting {
  double beta;
  const double *mean;
  ConstMatrix
      factor; // lower Cholesky factor of the population's covariance, with a zero upper part
  MoveStreams streams;
};

class Move {
public:
  virtual ~Move() = default;

  // Call after every change to the population that the move did not make.
  virtual void begin(const StageSetting &stage) = 0;
  // Updates the population's samples and likelihoods. Returns the number of acceptances.
  virtual size_t advance(Burst burst) = 0;
};

} // namespace graft
