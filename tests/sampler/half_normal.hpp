// A target for metropolis_step: a flat prior on x >= 0 and a standard normal likelihood, in each of
// three parameters.
#pragma once

#include <graft/legacy.h>

#include "support/matrices.hpp"

#include "support/harness.hpp"

namespace test {

inline int half_normal(const gsl_matrix *y, double beta, gsl_matrix *py, void * /*data*/) {
  for (size_t j = 0; j < y->size2; ++j) {
    double log_likelihood = 0;
    double log_prior = 0;
    for (size_t i = 0; i < y->size1; ++i) {
      const double value = gsl_matrix_get(y, i, j);
      log_likelihood -= value * value / 2;
      log_prior = value < 0 ? -HUGE_VAL : log_prior;
    }
    gsl_matrix_set(py, 0, j, log_prior + beta * log_likelihood);
    gsl_matrix_set(py, 1, j, log_likelihood);
    gsl_matrix_set(py, 2, j, log_prior);
  }
  return 0;
}

struct Walk {
  static constexpr double beta = 0.25; // so that the scale is 2

  explicit Walk(size_t chains) : x(3, chains, std::vector<double>(3 * chains, 3)), px(3, chains) {
    half_normal(x, beta, px, nullptr);
  }

  int run(const gsl_rng *r, int steps, llk_post_fn posterior = half_normal, void *data = nullptr) {
    return metropolis_step(r, chol, beta, steps, posterior, data, x, px, &accepted, &rejected);
  }

  void assert_in_equilibrium() const {
    const double error = 1 / std::sqrt(x.columns());
    for (size_t i = 0; i < 3; ++i) {
      ASSERT_NEAR(x.row_mean(i), 2 * std::sqrt(2 / M_PI), 4 * 1.21 * error);
      ASSERT_NEAR(x.row_covariance(i, i), 4 * (1 - 2 / M_PI), 4 * 2.47 * error);
    }
    Padded expected(3, x.columns());
    half_normal(x, beta, expected, nullptr);
    ASSERT_NEAR(largest_difference(px.values(), expected.values()), 0, 1e-12);
    ck_assert(x.is_padding_intact() && px.is_padding_intact());
  }

  Padded chol{3, 3, {1.2, NAN, NAN, 0.3, 1, NAN, -0.2, 0.1, 1.4}};
  Padded x, px;
  size_t accepted = 0, rejected = 0;
};

} // namespace test
