// CATMIP's random walk for a model that offers only its likelihood.
#pragma once

#include "sampler/move.hpp"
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
class RandomWalk final : public Move {
public:
  RandomWalk(Exec &exec, Population<Exec> &population)
      : exec_(exec), population_(population),
        metropolis_(exec), chains_{population.x(),
                                   density_.matrix(density_rows, population.size())} {}

  void begin(const StageSetting &stage) override {
    stage_ = stage;
    exec_.copy(population_likelihoods(), chain_likelihoods());
    add_prior(chains_);
  }

  size_t advance(Burst burst) override {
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
    return as_row(population_.log_likelihood(), population_.size());
  }

  Matrix chain_likelihoods() const {
    return as_row(chains_.density.row(log_likelihood_row), population_.size());
  }

  void add_prior(Chains chains) {
    population_.evaluate_prior(chains.x, chains.density.row(log_prior_row));
    temper(exec_, stage_.beta, chains.density);
  }

  Exec &exec_;
  Population<Exec> &population_;
  Metropolis<Exec> metropolis_;
  Buffer<Exec> density_;
  Chains chains_;
  StageSetting stage_{};
};

} // namespace graft
