#include "closed_form.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>

#include "harness.hpp"

namespace test {
namespace {

// Factors in place, and returns half the log determinant.
double factor(Padded &a) {
  gsl_linalg_cholesky_decomp1(a);
  double sum = 0;
  for (size_t i = 0; i < a.rows(); ++i)
    sum += std::log(a(i, i));
  return sum;
}

} // namespace

// In units in which the noise and the prior are both N(0, I), the precision is P = I + G^T G and
// the mean is z = P^-1 G^T d.
Posterior closed_form(const LinearProblem &problem) {
  const size_t m = problem.green.rows();
  const size_t n = problem.green.columns();
  Padded g = problem.green;
  Padded d = problem.data;
  for (size_t i = 0; i < m; ++i)
    for (size_t j = 0; j < n; ++j) {
      d(i) -= g(i, j) * problem.prior_mean[j];
      g(i, j) *= problem.prior_sd[j];
    }
  Padded noise = problem.covariance;
  double log_evidence = -factor(noise) - static_cast<double>(m) * std::log(2 * M_PI) / 2;
  gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, noise, g);
  gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, noise, d);

  Padded precision(n, n, scaled_identity(n, 1));
  Padded z(n, 1);
  gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, g, g, 1, precision);
  gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, g, d, 0, z);
  log_evidence -= factor(precision);
  gsl_linalg_cholesky_svx(precision, z.vector());
  gsl_linalg_cholesky_invert(precision);
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, -1, g, z, 1, d);
  log_evidence -=
      (std::pow(gsl_blas_dnrm2(d.vector()), 2) + std::pow(gsl_blas_dnrm2(z.vector()), 2)) / 2;

  Posterior posterior{{}, {}, log_evidence};
  for (size_t j = 0; j < n; ++j) {
    posterior.mean.push_back(problem.prior_mean[j] + problem.prior_sd[j] * z(j));
    posterior.sd.push_back(problem.prior_sd[j] * std::sqrt(precision(j, j)));
  }
  return posterior;
}

Posterior describe(const std::vector<double> &samples, size_t parameters, double log_evidence) {
  Posterior posterior{{}, {}, log_evidence};
  for (size_t j = 0; j < parameters; ++j) {
    posterior.mean.push_back(gsl_stats_mean(&samples[j], parameters, samples.size() / parameters));
    posterior.sd.push_back(gsl_stats_sd(&samples[j], parameters, samples.size() / parameters));
  }
  return posterior;
}

void assert_correct(const Posterior &found, const Posterior &exact, size_t samples) {
  const double slack = std::sqrt(8192 / static_cast<double>(samples));
  ck_assert_uint_eq(found.mean.size(), exact.mean.size());
  for (size_t j = 0; j < exact.mean.size(); ++j) {
    ASSERT_NEAR((found.mean[j] - exact.mean[j]) / exact.sd[j], 0, 0.06 * slack);
    ASSERT_NEAR(found.sd[j] / exact.sd[j], 1, 0.06 * slack);
  }
  ASSERT_NEAR(found.log_evidence, exact.log_evidence, 0.5 * slack);
}

} // namespace test
