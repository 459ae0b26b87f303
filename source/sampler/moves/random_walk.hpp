// CATMIP's random walk for a model that offers only its likelihood.
#pragma once

#include "sampler/chains/metropolis.hpp"
#include "sampler/population.hpp"

namespace graft {

template <class Exec>
void temper(Exec &exec, double beta, Matrix density) {
  exec.for_each(density.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
    density(log_posterior_row, j) =
        density(log_prior_row, j) + beta * density(log_likelihood_row, j);
  });
}

template <class Exec>
class RandomWalk {
public:
  static constexpr bool can_pause = true;

  RandomWalk(Exec &exec, Population<Exec> &population, SampleRange fold)
      : exec_(exec), population_(population), fold_(fold),
        metropolis_(exec), chains_{fold.of(population.x()),
                                   density_.matrix(density_rows, fold.size)} {}

  void begin(const WalkSetting &stage) {
    stage_ = stage;
    stage_.streams.first_sample += fold_.first;
    has_densities_ = false;
  }

  // Returns the number of acceptances.
  size_t advance(Burst burst) {
    if (!std::exchange(has_densities_, true)) { // as late as this, since a restore may come between
      exec_.copy(population_likelihoods(), chain_likelihoods());
      add_prior(chains_);
    }
    PhiloxNoise<Exec> noise(exec_, stage_.streams);
    const Posterior posterior = [this](Chains proposals) {
      population_.evaluate_likelihood(proposals.x, proposals.density.row(log_likelihood_row));
      add_prior(proposals);
      return true;
    };
    const size_t accepted = metropolis_.run(stage_.factor, burst, noise, posterior, chains_);
    exec_.copy(chain_likelihoods(), population_likelihoods());
    return accepted;
  }

private:
  Matrix population_likelihoods() const {
    return as_row(population_.log_likelihood() + fold_.first, fold_.size);
  }

  Matrix chain_likelihoods() const {
    return as_row(chains_.density.row(log_likelihood_row), fold_.size);
  }

  void add_prior(Chains chains) {
    population_.evaluate_prior(chains.x, chains.density.row(log_prior_row));
    temper(exec_, stage_.beta, chains.density);
  }

  Exec &exec_;
  Population<Exec> &population_;
  SampleRange fold_;
  Metropolis<Exec> metropolis_;
  Buffer<Exec> density_;
  Chains chains_;
  WalkSetting stage_{};
  bool has_densities_ = false;
};

} // namespace graft
