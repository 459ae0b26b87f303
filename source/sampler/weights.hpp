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

  // Raises beta until sd(w) / mean(w) = 1 among the samples that the likelihood allows, which is
  // where their effective number is halved, or until beta = 1. A last stage goes to 1 anyway.
  Reweighting raise(double beta, bool is_last) {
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

    const double next = is_last ? 1 : next_beta(beta, best, counts.second);
    const double increment = next - beta;
    const Pair sums = sums_at(best, increment);
    double *weights = weights_.data();
    exec_.for_each(size, [=] GRAFT_HOST_DEVICE(size_t j) {
      weights[j] = std::exp(increment * (log_likelihood[j] - best)) / sums.first;
    });
    return {next, increment * best + std::log(sums.first / counts.first), effective(sums)};
  }

  // Systematic resampling of this process's samples, with offset in (0, 1). scratch has their
  // shape. The running sum is in integers, since a GPU's floating-point scan does not repeat.
  void resample(double offset, Matrix scratch) {
    const size_t size = population_.size();
    const Matrix x = population_.x();
    double *log_likelihood = population_.log_likelihood();
    double *weights = weights_.data();
    std::uint64_t *cumulative = cumulative_.data();
    size_t *parents = parents_.data();
    double *family_size = population_.family_size();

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
      const std::uint64_t weight =
          cumulative[parents[j]] - (parents[j] > 0 ? cumulative[parents[j] - 1] : 0);
      family_size[j] =
          static_cast<double>(weight) / static_cast<double>(total) * static_cast<double>(size);
    });
    exec_.for_each(x.rows, size,
                   [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { scratch(i, j) = x(i, parents[j]); });
    exec_.copy(scratch, x);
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

  // log(allowed / effective) grows as the increment's square if the log likelihoods are normal,
  // which gives a good guess. Bisection takes over when it does not, on the logarithm of the
  // increment, since precise data make the first ones tiny.
  double next_beta(double beta, double best, double allowed) {
    constexpr int guesses = 8;
    const auto excess = [&](double increment) {
      return std::log2(allowed / effective(sums_at(best, increment)));
    };
    const double least = std::max(beta * 0x1p-40, std::numeric_limits<double>::min());
    double low = least;
    double high = 1 - beta;
    if (excess(high) <= 1)
      return 1;
    double guess = beta / 4;
    for (int tries = 0; high > low * (1 + 1e-3); ++tries) {
      const bool is_useful = tries < guesses && guess > low && guess < high;
      const double increment = is_useful ? guess : std::sqrt(low) * std::sqrt(high);
      const double found = excess(increment);
      if (std::abs(found - 1) < 2e-3)
        return beta + increment;
      (found < 1 ? low : high) = increment;
      guess = increment / std::sqrt(found);
    }
    if (low == least)
      throw Error(GRAFT_NUMERICAL_FAILURE, "beta cannot rise above ", beta,
                  ": the log likelihoods are too far apart");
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
