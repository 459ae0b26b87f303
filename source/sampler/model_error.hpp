// Keeps each model error Cp = K C_mu K^T, where column i of K is kernel i times an anchor, at the
// population's mean. That changes the likelihood between stages, so the weights get the factor
// (new / old)^beta, and the run stays exact for the likelihood that it ends with.
#pragma once

#include "sampler/row_sums.hpp"
#include "sampler/target.hpp"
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

  // Moves the anchors to the mean, or as far as the weights bear, and has the weights survey the
  // result. Returns whether they went all the way.
  bool follow(double beta, Weights<Exec> &weights) {
    constexpr double bearable_loss = 1.25;
    constexpr int most_halvings = 60;
    const size_t size = population_.size();
    const double *before = load(exec_, before_, as_row(population_.log_likelihood(), size)).data;
    const double *after = population_.log_likelihood();
    double *correction = correction_.reserve(size);
    const std::vector<double> mean = mean_values();
    const std::vector<std::vector<double>> from = positions();

    for (int halvings = 0;; ++halvings) {
      move(from, mean, std::ldexp(1.0, -halvings));
      population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
      exec_.for_each(
          size, [=] GRAFT_HOST_DEVICE(size_t j) { correction[j] = beta * (after[j] - before[j]); });
      weights.survey(correction);
      if (weights.loss(0) <= bearable_loss || halvings == most_halvings)
        return halvings == 0;
    }
  }

  // It is public only because nvcc needs that for a device lambda.
  std::vector<double> mean_values() {
    const ConstMatrix x = population_.x();
    const Marginal *prior = population_.prior();
    const double weight = 1 / samples_;
    return sum_(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      return weight * prior[i].warp.value(x(i, j));
    });
  }

private:
  std::vector<std::vector<double>> positions() const {
    std::vector<std::vector<double>> all;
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
