// The rules by which the moves adapt. Each takes sums over the whole population.
#pragma once

#include <cstddef>

namespace graft {

// Of a random walk, relative to the population.
double initial_scale(std::size_t parameters);

// The scale that should give the best acceptance rate, given the rate seen at this one.
double adapt_scale(double scale, double acceptance, std::size_t parameters);

struct PcnTuning {
  struct BurstTotals {
    double tries, successes;
    double travel; // squared distance, times the chance of acceptance
  };

  double scale = 1;
  double hop_share = 0.05;

  // Returns the acceptance rate.
  double adapt(const BurstTotals &steps, const BurstTotals &hops, std::size_t parameters);
};

struct HmcTuning {
  struct BurstTotals {
    double tries, ruled_out, successes;
    double travel, growth; // squared distance, and its derivative by log length
  };

  double step_size; // at most
  double length = 1.5;

  explicit HmcTuning(std::size_t parameters);
  std::size_t leapfrogs() const;
  double leapfrog_size() const { return length / static_cast<double>(leapfrogs()); }
  // Returns the acceptance rate.
  double adapt(const BurstTotals &tally);
};

} // namespace graft
