#include "sampler/closed_form.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>

#include <numeric>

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

// NaN if either is.
double larger(double a, double b) { return std::isnan(a) || a > b ? a : b; }

} // namespace

LinearProblem stack(const LinearProblem &first, const LinearProblem &second) {
  const size_t m = first.green.rows() + second.green.rows();
  LinearProblem both{{m, first.green.columns()}, {m, 1}, {m, m}, first.prior_mean, first.prior_sd};
  size_t row = 0;
  for (const LinearProblem *part : {&first, &second}) {
    const auto place = [&](const Padded &from, const Padded &to, size_t column) {
      for (size_t i = 0; i < from.rows(); ++i)
        std::copy_n(&from(i), from.columns(), &to(row + i, column));
    };
    place(part->green, both.green, 0);
    place(part->data, both.data, 0);
    place(part->covariance, both.covariance, row);
    row += part->green.rows();
  }
  return both;
}

LinearProblem with_model_error(LinearProblem problem, const std::vector<Padded> &kernels,
                               const Padded &covariance, const std::vector<double> &anchor) {
  Padded k(problem.green.rows(), kernels.size());
  for (size_t column = 0; column < k.columns(); ++column)
    for (size_t i = 0; i < k.rows(); ++i)
      k(i, column) = std::inner_product(anchor.begin(), anchor.end(), &kernels[column](i), 0.0);
  Padded product = k;
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, k, covariance, 0, product);
  gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, product, k, 1, problem.covariance);
  return problem;
}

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

Posterior describe_rows(const std::vector<double> &samples, size_t parameters,
                        double log_evidence) {
  const size_t size = samples.size() / parameters;
  Posterior posterior{{}, {}, log_evidence};
  for (size_t j = 0; j < parameters; ++j) {
    posterior.mean.push_back(gsl_stats_mean(&samples[j * size], 1, size));
    posterior.sd.push_back(gsl_stats_sd(&samples[j * size], 1, size));
  }
  return posterior;
}

Errors::Errors(const Posterior &found, const Posterior &exact)
    : log_evidence(found.log_evidence - exact.log_evidence) {
  for (size_t j = 0; j < exact.mean.size(); ++j) {
    mean = larger(mean, std::abs(found.mean.at(j) - exact.mean[j]) / exact.sd[j]);
    sd = larger(sd, std::abs(found.sd.at(j) / exact.sd[j] - 1));
  }
}

double Errors::in_tolerances() const {
  return larger(larger(mean, sd) / 0.06, std::abs(log_evidence) / 0.5);
}

} // namespace test
