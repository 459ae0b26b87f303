// The user's model, run in groups on the ranks.
#pragma once

#include "core/communicator.hpp"
#include "uq/inputs.hpp"

#include <graft/uq.h>

namespace graft::uq {

// A rank's consecutive samples. The root's start with sample 0, and are the most.
struct RankSamples {
  RankSamples(size_t samples, const Communicator &ranks)
      : first(start(samples, ranks.rank(), ranks.size())),
        count(start(samples, ranks.rank() + 1, ranks.size()) - first),
        most(start(samples, 1, ranks.size())) {}

  // For samples that each stand for several points.
  RankSamples times(size_t points) const {
    RankSamples scaled = *this;
    scaled.first *= points;
    scaled.count *= points;
    scaled.most *= points;
    return scaled;
  }

  size_t first, count, most;

private:
  static size_t start(size_t samples, size_t rank, size_t ranks) {
    return (samples * rank + ranks - 1) / ranks;
  }
};

struct BlackBox {
  size_t inputs, outputs, width;
  std::function<int(const graft_uq_group &)> call;

  // Gradients are inputs x outputs, along the physical inputs, or null.
  using Take = std::function<void(size_t point, const double *values, const double *gradients)>;

  // Evaluates a rank's points and hands them on in order. All ranks call it.
  void sweep(const RandomInputs &coordinates, const Locate &locate, RankSamples points,
             bool has_gradients, const Communicator &ranks, const Take &take) const;

  // The memory that a sweep takes.
  double bytes(RankSamples points, bool has_gradients) const;
};

} // namespace graft::uq
