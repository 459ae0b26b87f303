// The samples whose differences are the hops: each half as it began the stage, in the coordinates
// of the other half. A rank's own few may all lie in one mode, so ranks pool some of theirs.
#pragma once

#include "core/communicator.hpp"
#include "sampler/population.hpp"

namespace graft {

template <class Exec>
class Partners {
public:
  Partners(Exec &exec, const Communicator &communicator, std::array<SampleRange, 2> own_halves)
      : exec_(exec), communicator_(communicator), own_halves_(own_halves), halves_(own_halves) {}

  ConstMatrix points() const { return points_; }
  std::array<SampleRange, 2> halves() const { return halves_; }

  // Ranks fill the pool's places in turn, from evenly spaced samples.
  void choose(ConstMatrix own, size_t all_samples) {
    constexpr size_t largest_pool = 256; // of each half
    const size_t rank = communicator_.rank();
    const size_t ranks = communicator_.size();
    points_ = own;
    if (ranks == 1)
      return;
    const size_t size = std::min(all_samples / 2, largest_pool);
    const size_t turns = (size + ranks - 1) / ranks;
    const Matrix pool = pool_.matrix(own.rows, 2 * size);
    halves_ = {{{0, size}, {size, size}}};
    for (const size_t half : {0, 1}) {
      const ConstMatrix from = own_halves_[half].of(own);
      const Matrix to = halves_[half].of(pool);
      exec_.for_each(to.rows, to.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t k) {
        to(i, k) = k % ranks == rank ? from(i, k / ranks * from.columns / turns) : 0;
      });
    }
    communicator_.sum(exec_, pool);
    points_ = pool;
  }

private:
  Exec &exec_;
  const Communicator &communicator_;
  std::array<SampleRange, 2> own_halves_, halves_;
  Buffer<Exec> pool_;
  ConstMatrix points_;
};

} // namespace graft
