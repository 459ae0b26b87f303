// Importance weights w = likelihood^increment between two temperatures, and resampling by them.
#pragma once

#include "core/communicator.hpp"
#include "sampler/population.hpp"

#include <cstdint>

namespace graft {

struct Reweighting {
  double beta;
  double log_mean_weight; // this stage's share of the log evidence
  double effective_samples;
};

// The sums of w and w^2, with w scaled so that the best sample has 1.
template <class Exec>
Pair sum_weights(Exec &exec, const double *log_likelihood, size_t size, double best,
                 double increment) {
  return exec.reduce(size, Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
    const double weight = std::exp(increment * (log_likelihood[j] - best));
    return Pair{weight, weight * weight};
  });
}

template <class Exec>
class Weights {
public:
  Weights(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : exec_(exec), communicator_(communicator), population_(population) {
    weights_.reserve(population.size());
    cumulative_.reserve(population.size());
    parents_.reserve(population.size());
  }

  // They sum to 1 over all ranks.
  const double *values() const { return weights_.data(); }

  // Raises beta until sd(w) / mean(w) = 1 among the samples that the likelihood allows, which is
  // where their effective number is halved, or until beta = 1.
  Reweighting raise(double beta) {
    const size_t size = population_.size();
    const double *log_likelihood = population_.log_likelihood();
    const double best = communicator_.max(
        exec_.reduce(size, -infinity, Greatest{},
                     [=] GRAFT_HOST_DEVICE(size_t j) { return log_likelihood[j]; }));
    const Pair counts =
        communicator_.sum(exec_.reduce(size, Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
          return Pair{1, log_likelihood[j] > -infinity ? 1.0 : 0.0};
        }));
    if (counts.second == 0)
      throw Error(GRAFT_NUMERICAL_FAILURE, "the log likelihood is NaN or infinite at all ",
                  counts.first, " samples");

    const double next = next_beta(beta, best, counts.second / 2);
    const double increment = next - beta;
    const Pair sums = sums_at(best, increment);
    double *weights = weights_.data();
    exec_.for_each(size, [=] GRAFT_HOST_DEVICE(size_t j) {
      weights[j] = std::exp(increment * (log_likelihood[j] - best)) / sums.first;
    });
    return {next, increment * best + std::log(sums.first / counts.first), effective(sums)};
  }

  // Systematic resampling of this process's samples, with offset in (0, 1). The copy also gets the
  // new samples. The running sum is in integers, since a GPU's floating-point scan does not repeat.
  void resample(double offset, Matrix copy) {
    const size_t size = population_.size();
    const Matrix x = population_.x();
    double *log_likelihood = population_.log_likelihood();
    double *weights = weights_.data();
    std::uint64_t *cumulative = cumulative_.data();
    size_t *parents = parents_.data();

    exec_.for_each(size, [=] GRAFT_HOST_DEVICE(size_t j) {
      cumulative[j] = static_cast<std::uint64_t>(weights[j] * 0x1p62);
    });
    exec_.running_sum(cumulative, size);
    double *inherited = weights; // which have served
    exec_.for_each(size, [=] GRAFT_HOST_DEVICE(size_t j) {
      const std::uint64_t total = cumulative[size - 1];
      const double share = (static_cast<double>(j) + offset) / static_cast<double>(size);
      const auto point = static_cast<std::uint64_t>(share * static_cast<double>(total));
      parents[j] = first_above(cumulative, size, Least{}(point, total - 1));
      inherited[j] = log_likelihood[parents[j]];
    });
    exec_.for_each(x.rows, size,
                   [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { copy(i, j) = x(i, parents[j]); });
    exec_.copy(copy, x);
    exec_.copy(as_row(inherited, size), as_row(log_likelihood, size));
  }

  GRAFT_HOST_DEVICE static size_t first_above(const std::uint64_t *sorted, size_t size,
                                              std::uint64_t value) {
    size_t low = 0;
    for (size_t high = size - 1; low < high;) {
      const size_t middle = (low + high) / 2;
      if (sorted[middle] > value)
        high = middle;
      else
        low = middle + 1;
    }
    return low;
  }

private:
  static double effective(Pair sums) { return sums.first * sums.first / sums.second; }

  Pair sums_at(double best, double increment) {
    return communicator_.sum(
        sum_weights(exec_, population_.log_likelihood(), population_.size(), best, increment));
  }

  // Bisects the logarithm of the increment, since precise data make the first ones tiny.
  double next_beta(double beta, double best, double wanted) {
    double high = 1 - beta;
    if (effective(sums_at(best, high)) >= wanted)
      return 1;
    double low = std::max(beta * 0x1p-40, std::numeric_limits<double>::min());
    if (effective(sums_at(best, low)) < wanted)
      throw Error(GRAFT_NUMERICAL_FAILURE, "beta cannot rise above ", beta,
                  ": the log likelihoods are too far apart");
    while (high > low * (1 + 1e-3)) {
      const double middle = std::sqrt(low) * std::sqrt(high);
      (effective(sums_at(best, middle)) >= wanted ? low : high) = middle;
    }
    return beta + low;
  }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  Buffer<Exec> weights_;
  Buffer<Exec, std::uint64_t> cumulative_;
  Buffer<Exec, size_t> parents_;
};

} // namespace graft
