// The log likelihoods of a whole population, as far as they show a penalty.
#pragma once

#include "core/communicator.hpp"

namespace graft {

// All ranks call its members together, and get the same answers.
class Levels {
public:
  // own are those of this rank's samples, which start at first_sample.
  Levels(const Communicator &communicator, std::vector<double> own, size_t first_sample,
         size_t all_samples);

  double best() const { return best_; }
  double count_above(double level) const;
  // Among the samples that the likelihood allows; -infinity if there are hardly any.
  double quantile(double share) const;
  // Whether all those have one value.
  bool is_flat() const { return best_below(best_) == -infinity; }
  // A level in a wide gap between most samples and some far better ones.
  std::optional<double> find_cliff() const;

private:
  double best_below(double level) const;

  const Communicator &communicator_;
  std::vector<double> own_;
  std::vector<double> pool_; // evenly spaced samples of all ranks, sorted
  double best_;
};

} // namespace graft
