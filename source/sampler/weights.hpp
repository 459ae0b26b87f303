// Importance weights w = likelihood^increment between two temperatures.
#pragma once

#include "core/communicator.hpp"
#include "sampler/population.hpp"

namespace graft {

struct Reweighting {
  double beta;
  double log_mean_weight; // this stage's share of the log evidence
  double effective_samples;
};

// Scaled so that none exceeds 1. correction is a log weight that a change of the likelihood calls
// for, or null.
struct Weight {
  const double *log_likelihood, *correction;
  double best, largest_correction, increment;

  GRAFT_HOST_DEVICE double operator()(size_t j) const {
    const double corrected = correction != nullptr ? correction[j] - largest_correction : 0;
    return std::exp(tempered(increment, log_likelihood[j] - best) + corrected);
  }
};

template <class Exec>
class Weights {
public:
  Weights(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : exec_(exec), communicator_(communicator), population_(population) {
    weights_.reserve(population.size());
  }

  // Call after each change to the likelihoods, before the other members.
  void survey(const double *correction) {
    const size_t size = population_.size();
    const double *log_likelihood = population_.log_likelihood();
    weight_ = {log_likelihood, correction, greatest(log_likelihood),
               correction != nullptr ? greatest(correction) : 0, 0};
    counts_ = communicator_.sum(exec_.reduce(size, Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
      return Pair{1, log_likelihood[j] > -infinity ? 1.0 : 0.0};
    }));
    if (counts_.second == 0)
      throw Error(GRAFT_NUMERICAL_FAILURE, "the log likelihood is NaN or infinite at all ",
                  counts_.first, " samples");
  }

  // 1 + (sd(w) / mean(w))^2 among the samples that the likelihood allows: the factor by which their
  // effective number falls.
  double loss(double increment) { return counts_.second / effective(sums_at(increment)); }

  // Where the loss is 2, or 1 if it is less there. log(loss) grows as the increment's square if the
  // log likelihoods are normal, which gives a good guess. Bisection takes over when it does not, on
  // the logarithm of the increment, since precise data make the first ones tiny. Under
  // a penalty near the largest double they are subnormal.
  double next_beta(double beta) {
    constexpr int guesses = 8;
    constexpr int most_tries = 100; // reached only where subnormal numbers are flushed to zero
    const double least = std::max(beta * 0x1p-40, 0x1p-1050);
    double low = least;
    double high = 1 - beta;
    if (loss(high) <= 2)
      return 1;
    double guess = beta / 4;
    for (int tries = 0; high > low * (1 + 1e-3) && tries < most_tries; ++tries) {
      const bool is_useful = tries < guesses && guess > low && guess < high;
      const double increment = is_useful ? guess : std::sqrt(low) * std::sqrt(high);
      const double found = std::log2(loss(increment));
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

  // As of the last raise. They add up to 1 over all ranks.
  const double *values() const { return weights_.data(); }

  Reweighting raise(double beta, double next) {
    const Pair sums = sums_at(next - beta);
    const Weight weight = weight_;
    double *weights = weights_.data();
    exec_.for_each(population_.size(),
                   [=] GRAFT_HOST_DEVICE(size_t j) { weights[j] = weight(j) / sums.first; });
    const double log_scale = weight.increment * weight.best + weight.largest_correction;
    return {next, log_scale + std::log(sums.first / counts_.first), effective(sums)};
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  double greatest(const double *values) {
    return communicator_.max(exec_.reduce(population_.size(), -infinity, Greatest{},
                                          [=] GRAFT_HOST_DEVICE(size_t j) { return values[j]; }));
  }

  // Of w and w^2.
  Pair sums_at(double increment) {
    weight_.increment = increment;
    const Weight weight = weight_;
    return communicator_.sum(
        exec_.reduce(population_.size(), Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
          const double w = weight(j);
          return Pair{w, w * w};
        }));
  }

private:
  static double effective(Pair sums) { return sums.first * sums.first / sums.second; }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  Weight weight_{};
  Pair counts_{}; // of all samples, and of those that the likelihood allows
  Buffer<Exec> weights_;
};

} // namespace graft
