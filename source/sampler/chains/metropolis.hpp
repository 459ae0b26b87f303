// Random-walk Metropolis for any posterior, with all chains advanced together.
#pragma once

#include "core/arrays.hpp"
#include "sampler/chains/noise.hpp"

#include <graft/linalg.hpp>

#include <functional>

namespace graft {

// The rows of a 3 x chains matrix of log densities.
enum DensityRow : size_t { log_posterior_row, log_likelihood_row, log_prior_row, density_rows };

struct Chains {
  Matrix x;       // parameters x chains
  Matrix density; // density_rows x chains
};

// Fills the density of some proposals, or returns false to reject them all.
using Posterior = std::function<bool(Chains proposals)>;

// Steps first_step, first_step + 1, ... with a proposal's factor multiplied by scale.
struct Burst {
  size_t first_step;
  size_t steps;
  double scale;
};

// What stays fixed while a walk tempers a population. The arrays lie on the executor.
struct WalkSetting {
  double beta;
  const double *mean;
  ConstMatrix factor; // of the proposal's covariance: lower triangular, with a zero upper part
  MoveStreams streams;
};

// Accepts with probability min(1, p(y) / p(x)), and never where p(y) is 0, infinite or NaN.
template <class Exec>
void accept_or_reject(Exec &exec, Chains proposals, const double *uniforms, Chains chains,
                      int *accept, size_t *accepted) {
  exec.for_each(chains.x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
    const double proposed = proposals.density(log_posterior_row, j);
    accept[j] = std::fabs(proposed) < infinity &&
                std::log(uniforms[j]) <= proposed - chains.density(log_posterior_row, j);
    if (accept[j] == 0)
      return;
    ++accepted[j];
    for (size_t row = 0; row < density_rows; ++row)
      chains.density(row, j) = proposals.density(row, j);
  });
  exec.for_each(chains.x.rows, chains.x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    if (accept[j] != 0)
      chains.x(i, j) = proposals.x(i, j);
  });
}

template <class Exec>
class Metropolis {
public:
  explicit Metropolis(Exec &exec) : exec_(exec) {}

  // Proposes y = x + scale * lower * z. Returns the number of acceptances.
  size_t run(ConstMatrix lower, Burst burst, Noise &noise, const Posterior &posterior,
             Chains chains) {
    const ConstMatrix x = chains.x;
    const size_t count = x.columns;
    const Matrix z = increments_.matrix(x.rows, count);
    const Matrix y = proposals_.matrix(x.rows, count);
    const Chains proposals{y, load(exec_, densities_, chains.density)};
    double *uniforms = uniforms_.reserve(count);
    int *accept = accept_.reserve(count);
    size_t *accepted = accepted_.reserve(count);
    fill(exec_, as_row(accepted, count), size_t{0});

    for (size_t step = burst.first_step; step < burst.first_step + burst.steps; ++step) {
      noise.increments(step, z);
      multiply_lower(exec_, burst.scale, lower, z, y);
      exec_.for_each(x.rows, count,
                     [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { y(i, j) += x(i, j); });
      const bool evaluated = posterior(proposals);
      noise.uniforms(step, uniforms, count);
      if (evaluated)
        accept_or_reject(exec_, proposals, uniforms, chains, accept, accepted);
    }
    return exec_.reduce(count, size_t{0}, Plus{},
                        [=] GRAFT_HOST_DEVICE(size_t j) { return accepted[j]; });
  }

private:
  Exec &exec_;
  Buffer<Exec> increments_, proposals_, densities_, uniforms_;
  Buffer<Exec, int> accept_;
  Buffer<Exec, size_t> accepted_;
};

} // namespace graft
