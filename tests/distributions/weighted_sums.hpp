// A posterior from quadrature or importance sampling: points, each with the mass that it stands
// for.
#pragma once

#include "sampler/closed_form.hpp"

namespace test {

class WeightedSums {
public:
  explicit WeightedSums(size_t parameters) : first_(parameters), second_(parameters) {}

  // A point may be a whole distribution, with these sds.
  void add(double mass, const std::vector<double> &x, const std::vector<double> &sd = {}) {
    mass_ += mass;
    for (size_t i = 0; i < x.size(); ++i) {
      first_[i] += mass * x[i];
      second_[i] += mass * (x[i] * x[i] + (i < sd.size() ? sd[i] * sd[i] : 0));
    }
  }

  // The evidence is the whole mass over total.
  Posterior posterior(double total = 1) const {
    Posterior result{{}, {}, std::log(mass_ / total)};
    for (size_t i = 0; i < first_.size(); ++i) {
      result.mean.push_back(first_[i] / mass_);
      result.sd.push_back(std::sqrt(second_[i] / mass_ - result.mean[i] * result.mean[i]));
    }
    return result;
  }

private:
  double mass_ = 0;
  std::vector<double> first_, second_;
};

} // namespace test
