// A linear inversion with half its parameters bounded, and chains that are in equilibrium on it.
#pragma once

#include "distributions/marginal.hpp"

#include <vector>

namespace bench {

// Idle bounds lie six posterior deviations away. Pressing ones cut every bounded parameter at its
// peak, as positivity does to slip; they then cause most rejections, which is Graft's worst case.
enum class Bounds { idle, pressing };

struct WalkProblem {
  WalkProblem(size_t parameters, size_t observations, Bounds bounds);

  // parameters x chains
  std::vector<double> start(size_t chains) const;

  static constexpr size_t distinct_starts = 64;
  size_t parameters, observations;
  std::vector<double> green, data; // already whitened
  graft::Prior prior;
  std::vector<double> mean, factor; // of the posterior without its bounds
  std::vector<double> starts;       // distinct_starts x parameters
};

struct WalkResult {
  double seconds; // per step of all chains
  size_t accepted;
  std::vector<double> log_likelihood; // of each chain, at the end
};

} // namespace bench
