// The mean and covariance of some samples, which shape the proposals.
#pragma once

#include "core/communicator.hpp"
#include "distributions/marginal.hpp"

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {

template <class Exec>
class Moments {
public:
  Moments(Exec &exec, const Communicator &communicator, const Prior &prior)
      : exec_(exec), communicator_(communicator), n_(prior.size()) {
    std::vector<double> diagonal(n_ * n_);
    for (size_t i = 0; i < n_; ++i)
      diagonal[i * n_ + i] = prior[i].sd;
    load(exec, factor_, diagonal);
    mean_.reserve(n_);
  }

  const double *mean() const { return mean_.data(); }
  // The covariance is L L^T. L is all that carries over from one update to the next.
  Matrix factor() const { return {factor_.data(), n_, n_}; }

  // Takes the covariance C of L^-1 (x - mean) and sets L <- L chol(C). One stage changes the
  // population little, so C is well conditioned whatever the scales and correlations of x are.
  // scratch has the shape of x.
  void update(ConstMatrix x, const double *family_size, double effective_samples, Matrix scratch) {
    const Matrix mean = as_column(mean_.data(), n_);
    const ConstMatrix weights = weigh(family_size, x.columns);
    multiply(exec_, x, weights, mean);
    communicator_.sum(exec_, mean);

    exec_.for_each(n_, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      scratch(i, j) = std::sqrt(weights.data[j]) * (x(i, j) - mean(i, 0));
    });
    solve_lower(exec_, factor(), scratch);
    const Matrix covariance = covariance_.matrix(n_, n_);
    multiply(exec_, scratch, transposed(scratch), covariance);
    communicator_.sum(exec_, covariance);
    shrink(covariance, effective_samples);

    if (factor_cholesky(exec_, covariance) != 0)
      throw Error(GRAFT_NUMERICAL_FAILURE, "the population's covariance is not positive definite");
    clear_upper_triangle(exec_, covariance);
    multiply_lower(exec_, 1, load(exec_, previous_, factor()), covariance, factor());
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // k copies of one sample add k n / samples to the variance in its direction, which would make
  // that direction stiff. So a family's weight is capped.
  ConstMatrix weigh(const double *family_size, size_t size) {
    const double samples = communicator_.sum(static_cast<double>(size));
    const double cap = std::max(samples / static_cast<double>(4 * n_), 3.0);
    const auto weight = [=] GRAFT_HOST_DEVICE(size_t j) {
      return Least{}(cap / family_size[j], 1.0);
    };
    const double total = communicator_.sum(exec_.reduce(size, 0.0, Plus{}, weight));
    const Matrix weights = weights_.matrix(size, 1);
    exec_.for_each(size, [=] GRAFT_HOST_DEVICE(size_t j) { weights.data[j] = weight(j) / total; });
    return weights;
  }

  // Blends in the previous shape: hardly at all with many samples, and enough to give full rank
  // with fewer samples than parameters, or with a population that has collapsed to a point.
  void shrink(Matrix covariance, double effective_samples) {
    const auto n = static_cast<double>(n_);
    const double share = std::pow(n / (n + effective_samples), 2);
    const double trace =
        exec_.reduce(n_, 0.0, Plus{}, [=] GRAFT_HOST_DEVICE(size_t i) { return covariance(i, i); });
    const double ridge = share * std::max(trace / n, 1e-6);
    exec_.for_each(n_, n_, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      covariance(i, j) = (1 - share) * covariance(i, j) + (i == j ? ridge : 0);
    });
  }

private:
  Exec &exec_;
  const Communicator &communicator_;
  size_t n_;
  Buffer<Exec> mean_, factor_, weights_, covariance_, previous_;
};

} // namespace graft
