// The dynamic split. A step of all chains needs one evaluation for each, and these are handed out
// in rounds. Each rank gets as many as it has lately done in the round's time, its own chains'
// first. It stops when that time is up, and what it has left goes into the next round.
#pragma once

#include "core/communicator.hpp"

namespace graft {

class DynamicSplit {
public:
  // Both have one row for each sample, on the host and without padding.
  using Evaluate = std::function<void(ConstMatrix x, Matrix result)>;

  // A rank evaluates grain rows as fast as one.
  DynamicSplit(const Communicator &communicator, size_t grain)
      : communicator_(communicator), grain_(grain) {}

  // All ranks call it together, each with its own rows.
  void operator()(ConstMatrix x, Matrix result, const Evaluate &evaluate);

  struct Load {
    size_t rows;
    double speed; // in rows a second, or 0 if it is not yet known
  };

  struct Round {
    double seconds;
    std::vector<size_t> surplus, room; // of each rank
  };

  // The round that should end soonest.
  static Round plan(const std::vector<Load> &loads);

private:
  // Returns how many of the first rows it did.
  size_t work(ConstMatrix x, Matrix result, double seconds, const Evaluate &evaluate);
  double speed() const { return recent_seconds_ > 0 ? recent_rows_ / recent_seconds_ : 0; }

  const Communicator &communicator_;
  size_t grain_;
  double recent_rows_ = 0, recent_seconds_ = 0;
};

} // namespace graft
