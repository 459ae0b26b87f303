// The exact posterior of a linear model with Gaussian noise and independent normal priors.
#pragma once

#include "support/matrices.hpp"

namespace test {

struct LinearProblem {
  Padded green, data, covariance;
  std::vector<double> prior_mean, prior_sd;
};

struct Posterior {
  std::vector<double> mean, sd;
  double log_evidence;
};

Posterior closed_form(const LinearProblem &problem);

// The data of both, with the first one's prior.
LinearProblem stack(const LinearProblem &first, const LinearProblem &second);

// Adds K C K^T to the covariance, where column i of K is kernel i times the anchor.
LinearProblem with_model_error(LinearProblem problem, const std::vector<Padded> &kernels,
                               const Padded &covariance, const std::vector<double> &anchor);

// The marginals of samples x parameters values.
Posterior describe(const std::vector<double> &samples, size_t parameters, double log_evidence);

// The same, of parameters x samples values.
Posterior describe_rows(const std::vector<double> &samples, size_t parameters, double log_evidence);

// The worst over the parameters, relative to their sds.
struct Errors {
  double mean = 0, sd = 0, log_evidence;

  Errors(const Posterior &found, const Posterior &exact);
  // At most 1 for a correct posterior of 8,192 samples: every mean within 0.06 sd, every sd within
  // 6%, and the log evidence within 0.5.
  double in_tolerances() const;
};

} // namespace test
