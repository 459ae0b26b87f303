// The exact posterior of a linear model with Gaussian noise and independent normal priors.
#pragma once

#include "matrices.hpp"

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

// The marginals of samples x parameters values.
Posterior describe(const std::vector<double> &samples, size_t parameters, double log_evidence);

// At 8,192 samples: every mean within 0.06 sd, every sd within 6%, the log evidence within 0.5.
// With fewer, the bounds grow as the Monte Carlo error does.
void assert_correct(const Posterior &found, const Posterior &exact, size_t samples);

} // namespace test
