// Keeps each model error Cp = K C_mu K^T, where column i of K is kernel i times an anchor, at the
// population's mean. That changes the likelihood between stages, so the weights get the factor
// (new / old)^beta, and the run stays exact for the likelihood that it ends with.
#pragma once

#include "model/target.hpp"
#include "sampler/row_sums.hpp"
#include "sampler/sampler.hpp"
#include "sampler/weights.hpp"

namespace graft {

template <class Exec>
class ModelErrors {
public:
  ModelErrors(Exec &exec, const Communicator &communicator, Population<Exec> &population,
              std::vector<Anchor> &anchors)
      : exec_(exec), sum_(exec, communicator), population_(population),
        samples_(communicator.sum(static_cast<double>(population.size()))) {
    for (Anchor &anchor : anchors)
      if (!anchor.part.is_held)
        moving_.push_back(&anchor);
  }

  bool are_fixed() const { return moving_.empty(); }

  // Before the first evaluation.
  void place() {
    for (Anchor *anchor : moving_)
      if (anchor->part.anchor.empty()) {
        anchor->part.anchor = pick(mean_values(), anchor->part.parameters);
        anchor->apply(anchor->part);
      }
  }

  // Moves the anchors towards the mean, has the weights survey the result, and returns the next
  // beta. The last anchors should be the last mean, and weights with sd / mean = 0.1 shift no mean
  // by more than 0.1 sd. So beta waits for anchors that are far off, and creeps up on 1 until the
  // last step is that small.
  double next_beta(Progress &progress, Weights<Exec> &weights, bool must_finish) {
    constexpr size_t most_waits = 6;
    const double beta = progress.beta();
    const auto at_beta = [&](const Stage &stage) { return stage.beta == beta; };
    const size_t tries = std::count_if(progress.stages.begin(), progress.stages.end(), at_beta);
    double lag = 1;
    if (beta > 0)
      lag = follow(beta, weights, 1 / static_cast<double>(1 + tries));
    else
      weights.survey(nullptr);
    if (lag > bearable_loss() && tries <= most_waits && !must_finish)
      return beta;
    if (const double next = must_finish ? 1 : weights.next_beta(beta); next < 1)
      return next;
    if (beta > 0 && lag <= settled_loss() && weights.loss(1 - beta) <= settled_loss())
      return 1;
    progress.is_anchor_adrift = must_finish || 1 - beta < 1e-14;
    return progress.is_anchor_adrift ? 1 : 1 - (1 - beta) / (1 - beta > 0.01 ? 16 : 2);
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // Returns the loss of going all the way. Unless that is tiny they go only a share of it, since
  // whole steps can swing to and fro, and less if the weights would not bear that.
  double follow(double beta, Weights<Exec> &weights, double share) {
    const size_t size = population_.size();
    const double *before = load(exec_, before_, as_row(population_.log_likelihood(), size)).data;
    const double *after = population_.log_likelihood();
    double *correction = correction_.reserve(size);
    const std::vector<double> mean = mean_values();
    const std::vector<std::vector<double>> from = positions();
    double whole_loss = 0;
    for (double step = 1;; step = std::min(step / 2, share)) {
      move(from, mean, step);
      population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
      exec_.for_each(
          size, [=] GRAFT_HOST_DEVICE(size_t j) { correction[j] = beta * (after[j] - before[j]); });
      weights.survey(correction);
      const double loss = weights.loss(0);
      whole_loss = step == 1 ? loss : whole_loss;
      if (loss <= (step == 1 ? settled_loss() : bearable_loss()) || step < 1e-18)
        return whole_loss;
    }
  }

  std::vector<double> mean_values() {
    const ConstMatrix x = population_.x();
    const Marginal *prior = population_.prior();
    const double weight = 1 / samples_;
    return sum_(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      return weight * prior[i].transform.value(x(i, j));
    });
  }

private:
  // Few samples make the mean itself noisy.
  double settled_loss() const { return 1 + std::clamp(20 / samples_, 0.01, 0.5); }
  double bearable_loss() const { return std::max(settled_loss(), 1.25); }

  std::vector<std::vector<double>> positions() const {
    std::vector<std::vector<double>> all;
    all.reserve(moving_.size());
    for (const Anchor *anchor : moving_)
      all.push_back(anchor->part.anchor);
    return all;
  }

  void move(const std::vector<std::vector<double>> &from, const std::vector<double> &mean,
            double share) {
    for (size_t k = 0; k < moving_.size(); ++k) {
      Part &part = moving_[k]->part;
      for (size_t i = 0; i < part.anchor.size(); ++i)
        part.anchor[i] = (1 - share) * from[k][i] + share * mean[part.parameters[i]];
      moving_[k]->apply(part);
    }
  }

  Exec &exec_;
  RowSums<Exec> sum_;
  Population<Exec> &population_;
  double samples_;
  std::vector<Anchor *> moving_;
  Buffer<Exec> before_, correction_;
};

} // namespace graft
