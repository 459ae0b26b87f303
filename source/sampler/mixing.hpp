// Measures how much the samples remember of where a stage's moves started.
#pragma once

#include "sampler/population.hpp"
#include "sampler/row_sums.hpp"

namespace graft {

// The parameters show the wide directions of a density, and the log likelihood the narrow ones.
template <class Exec>
class Mixing {
public:
  Mixing(Exec &exec, const Communicator &communicator, const Population<Exec> &population)
      : exec_(exec), sum_(exec, communicator), rows_(population.parameters() + 1),
        samples_(communicator.sum(static_cast<double>(population.size()))),
        now_{population.x(), population.log_likelihood()},
        start_(start_buffer_.matrix(rows_, population.size())) {}

  // Has the shape of the samples, and is free between stages.
  Matrix scratch() const { return start_.top(rows_ - 1); }
  // The samples and, below them, their likelihoods, as of mark_start.
  Matrix start() const { return start_; }

  struct Spread {
    std::vector<double> mean, sd; // of each parameter
  };

  Spread mark_start() {
    const Quantities now = now_;
    const Matrix start = start_;
    const double weight = 1 / samples_;
    const std::vector<double> means =
        sum_(rows_, start.columns,
             [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return weight * now(i, j); });
    load(exec_, mean_, means);
    exec_.for_each(rows_, start.columns,
                   [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { start(i, j) = now.row(i)[j]; });
    at_start_ = averages();
    std::vector<double> sd;
    for (size_t i = 0; i + 1 < rows_; ++i) {
      sd.push_back(std::sqrt(variance(at_start_, i)));
      if (sd[i] > 0 && sd[i] < 2e-15 * std::abs(means[i]))
        throw Error(GRAFT_NUMERICAL_FAILURE, "the data fix parameter ", i,
                    ", counting from 0, to within ", sd[i], " of ", means[i],
                    ", which is beyond double precision; subtract an offset from it");
    }
    return {{means.begin(), means.end() - 1}, sd};
  }

  struct Memory {
    double correlation; // the largest of any quantity with its own start
    double drift;       // of the mean log likelihood, in its standard deviations
  };

  Memory measure() {
    const std::vector<double> now = averages();
    double largest = 0;
    for (size_t i = 0; i < rows_; ++i) {
      const double covariance = now[terms * i + 2] - now[terms * i] * at_start_[terms * i];
      const double spread = std::sqrt(variance(now, i)) * std::sqrt(variance(at_start_, i));
      const bool is_stuck = i + 1 < rows_ && !(variance(now, i) > 0);
      largest = std::max(largest, is_stuck ? 1 : spread > 0 ? covariance / spread : 0);
    }
    const size_t last = rows_ - 1;
    const double sd = std::sqrt((variance(now, last) + variance(at_start_, last)) / 2);
    return {largest, sd > 0 ? (now[terms * last] - at_start_[terms * last]) / sd : 0};
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  struct Quantities {
    ConstMatrix x;
    const double *log_likelihood;

    GRAFT_HOST_DEVICE const double *row(size_t i) const {
      return i < x.rows ? x.row(i) : log_likelihood;
    }

    // A log likelihood past 1e100 counts by its logarithm, so that its square cannot overflow.
    GRAFT_HOST_DEVICE double operator()(size_t i, size_t j) const {
      constexpr double huge = 1e100;
      const double value = row(i)[j];
      if (i < x.rows || std::fabs(value) <= huge)
        return value;
      return std::copysign(huge * (1 + std::log(std::fabs(value) / huge)), value);
    }
  };

  // Of d, d^2 and d d_start for each quantity, where d is its distance from the starting mean.
  std::vector<double> averages() {
    const Quantities now = now_;
    const Quantities start{scratch(), start_.row(rows_ - 1)};
    const double *mean = mean_.data();
    const double weight = 1 / samples_;
    return sum_(terms * rows_, start_.columns, [=] GRAFT_HOST_DEVICE(size_t row, size_t j) {
      const size_t i = row / terms;
      const double d = now(i, j) - mean[i];
      const double d_start = start(i, j) - mean[i];
      return weight * d * (row % terms == 0 ? 1 : row % terms == 1 ? d : d_start);
    });
  }

private:
  static constexpr size_t terms = 3;

  // What is left of equal values is rounding.
  static double variance(const std::vector<double> &averages, size_t i) {
    const double square = averages[terms * i + 1];
    const double variance = square - averages[terms * i] * averages[terms * i];
    return variance > 1e-9 * square ? variance : 0;
  }

  Exec &exec_;
  RowSums<Exec> sum_;
  size_t rows_;
  double samples_;
  Quantities now_;
  Buffer<Exec> start_buffer_, mean_;
  Matrix start_;
  std::vector<double> at_start_;
};

} // namespace graft
