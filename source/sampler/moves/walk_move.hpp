// The move "metropolis": CATMIP's random walk, shaped by the population's covariance.
#pragma once

#include "model/gaussian_terms.hpp"
#include "sampler/chains/metropolis.hpp"
#include "sampler/moves/adaptation.hpp"
#include "sampler/moves/gaussian_walk.hpp"
#include "sampler/moves/moments.hpp"
#include "sampler/moves/move.hpp"
#include "sampler/moves/random_walk.hpp"

namespace graft {

// Walk is RandomWalk or GaussianWalk.
template <class Exec, class Walk>
class WalkMove final : public Move {
public:
  WalkMove(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : communicator_(communicator), population_(population),
        halves_(population.halves()), shapes_{{{exec, communicator, population.host_prior()},
                                               {exec, communicator, population.host_prior()}}},
        walks_{{{exec, population, halves_[0]}, {exec, population, halves_[1]}}},
        scale_(initial_scale(population.parameters())) {}

  void begin(const StageSetting &stage) override {
    for (const size_t half : {0, 1}) {
      const SampleRange other = halves_[1 - half];
      for (int fit = 0; fit < stage.fits; ++fit)
        shapes_[half].update(other.of(population_.x()), population_.family_size() + other.first,
                             stage.effective_samples / 2,
                             scratch_.matrix(population_.parameters(), other.size));
    }
    for (const size_t half : {0, 1})
      walks_[half].begin({stage.beta, shapes_[half].mean(), shapes_[half].factor(), stage.streams});
    step_ = 0;
  }

  void take(size_t steps) override {
    const Burst burst{step_, steps, scale_};
    const size_t accepted = walks_[0].advance(burst) + walks_[1].advance(burst);
    tally_ = tally_ + communicator_.sum(Pair{static_cast<double>(accepted),
                                             static_cast<double>(steps * population_.size())});
    step_ += steps;
  }

  double adapt() override {
    const auto [successes, tries] = std::exchange(tally_, {});
    scale_ = adapt_scale(scale_, successes / tries, population_.parameters());
    return successes / tries;
  }

  bool can_pause() const override { return Walk::can_pause; }
  Position position() override { return {{}, {&scale_, &tally_.first, &tally_.second}, {&step_}}; }

  std::vector<Matrix> adaptation() override {
    return {shapes_[0].factor(), shapes_[1].factor(), as_row(&scale_, 1)};
  }

private:
  const Communicator &communicator_;
  Population<Exec> &population_;
  std::array<SampleRange, 2> halves_;
  std::array<Moments<Exec>, 2> shapes_;
  std::array<Walk, 2> walks_;
  Buffer<Exec> scratch_;
  double scale_;
  Pair tally_{}; // this burst's successes and tries
  size_t step_ = 0;
};

struct MetropolisRow {
  static constexpr MoveTraits traits{"metropolis", 10, 200, 20000, 6, 26, 88};

  template <class Exec>
  static std::unique_ptr<Move> make(Exec &exec, const Communicator &ranks,
                                    Population<Exec> &population) {
    const std::vector<GaussianTerm> terms =
        gaussian_terms(population.model(), population.background());
    if (terms.size() == 1 && scaled_groups(terms).empty() &&
        is_gaussian_in_a_box(terms, population.host_prior()))
      return std::make_unique<WalkMove<Exec, GaussianWalk<Exec>>>(exec, ranks, population);
    return std::make_unique<WalkMove<Exec, RandomWalk<Exec>>>(exec, ranks, population);
  }
};

} // namespace graft
