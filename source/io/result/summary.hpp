// The figures that describe a result to a reader. docs/results.md defines them.
#pragma once

#include "io/result/result.hpp"

#include <cmath>

namespace graft::io {

// Over all replicates.
struct ParameterSummary {
  std::string name;
  std::size_t index;
  double mean, sd, lower, median, upper; // lower and upper hold the central 95%
  double r_hat;
};

// Of the mean prediction. A figure is NaN if the result lacks what it needs.
struct FitSummary {
  std::string name;
  std::size_t observations; // or else predictions, or else 0
  double rms_residual = NAN, variance_reduction = NAN;
  double chi_squared_per_datum = NAN; // with the noise times noise_scale, if there is one
  double noise_scale = NAN;           // its median
  bool has_model_error = false;
};

struct Summary {
  explicit Summary(const Result &result);

  std::vector<ParameterSummary> parameters;
  std::vector<FitSummary> fits;
  std::size_t stages = 0;            // of the replicate that has most
  double rejected = 0;               // likelihoods that were NaN or +infinity
  std::vector<std::string> warnings; // besides the result's own, that it has not converged
};

} // namespace graft::io
