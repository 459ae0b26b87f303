// What is asked for, and what comes back.
#pragma once

#include "uq/expansion.hpp"

#include <optional>

namespace graft::uq {

enum class StudyMethod { tensor, smolyak, regression, gradient_regression, monte_carlo, sobol };

struct StudySettings {
  StudyMethod method = StudyMethod::regression;
  size_t degree = 3;
  size_t samples = 0; // for the method's own choice
  std::uint64_t seed = 1;
  std::optional<size_t> validation_samples;
  size_t quantile_samples = 65536;
  size_t replicates = 16;
  double confidence = 0.95;
  bool has_indices = false;
};

// The rows of a table of statistics, whose columns are outputs.
struct StatisticRows {
  size_t inputs; // 0 in a table without Sobol indices

  static constexpr size_t mean = 0, variance = 1;
  size_t first_order(size_t input) const { return 2 + input; }
  size_t total(size_t input) const { return 2 + inputs + input; }
  size_t count() const { return 2 + 2 * inputs; }
};

// A Sobol index. Those of a constant output are 0.
inline double share_of(double variance, double part) { return variance > 0 ? part / variance : 0; }

// What a method does not give is empty.
struct StudyResult {
  size_t evaluations = 0;
  StatisticRows rows{};
  OwnedMatrix statistics, error_bars;
  OwnedMatrix values; // outputs x samples, for sampling's quantiles
  std::optional<Expansion> expansion;
  std::vector<double> surrogate_errors;
};

// "degree 3 in 8 inputs", for messages.
inline std::string basis_name(size_t inputs, size_t degree) {
  return detail::join("degree ", degree, " in ", inputs, inputs == 1 ? " input" : " inputs");
}

} // namespace graft::uq
