#include "walk_problem.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>

#include <memory>
#include <numeric>

namespace bench {
namespace {

constexpr double prior_sd = 0.5;

// Draws each coordinate in turn from its conditional, a truncated normal.
void gibbs_sweep(const WalkProblem &problem, const std::vector<double> &precision, double *x,
                 const gsl_rng *r) {
  const size_t n = problem.parameters;
  for (size_t i = 0; i < n; ++i) {
    double gradient = 0;
    for (size_t j = 0; j < n; ++j)
      gradient += precision[i * n + j] * (x[j] - problem.mean[j]);
    const double centre = x[i] - gradient / precision[i * n + i];
    const double sd = 1 / std::sqrt(precision[i * n + i]);
    const graft::Marginal &prior = problem.prior[i];
    const double tail = gsl_ran_flat(r, gsl_cdf_ugaussian_Q((prior.high - centre) / sd),
                                     gsl_cdf_ugaussian_Q((prior.low - centre) / sd));
    x[i] = prior.clamp(centre + sd * gsl_cdf_ugaussian_Qinv(tail));
  }
}

} // namespace

WalkProblem::WalkProblem(size_t parameters, size_t observations, Bounds bounds)
    : parameters(parameters), observations(observations), green(observations * parameters),
      data(observations), mean(parameters) {
  const size_t n = parameters;
  const std::unique_ptr<gsl_rng, void (*)(gsl_rng *)> r(gsl_rng_alloc(gsl_rng_mt19937),
                                                        gsl_rng_free);
  for (double &entry : green)
    entry = gsl_ran_ugaussian(r.get());
  for (double &entry : data)
    entry = gsl_ran_ugaussian(r.get());

  std::vector<double> precision(n * n);
  const gsl_matrix g = gsl_matrix_view_array(green.data(), observations, n).matrix;
  const gsl_vector d = gsl_vector_view_array(data.data(), observations).vector;
  gsl_matrix p = gsl_matrix_view_array(precision.data(), n, n).matrix;
  gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, &g, &g, 0, &p);
  for (size_t i = 0; i < n / 2; ++i)
    precision[i * n + i] += 1 / (prior_sd * prior_sd);

  factor = precision;
  gsl_matrix l = gsl_matrix_view_array(factor.data(), n, n).matrix;
  gsl_vector m = gsl_vector_view_array(mean.data(), n).vector;
  gsl_linalg_cholesky_decomp1(&l);
  gsl_blas_dgemv(CblasTrans, 1, &g, &d, 0, &m);
  gsl_linalg_cholesky_svx(&l, &m);
  gsl_linalg_cholesky_invert(&l);
  for (size_t i = 0; i < n; ++i) {
    const double reach = 6 * std::sqrt(factor[i * n + i]);
    const double low = bounds == Bounds::idle ? mean[i] - reach : mean[i];
    prior.push_back(i < n / 2 ? graft::Marginal::normal(0, prior_sd)
                              : graft::Marginal::uniform(low, mean[i] + reach));
  }
  gsl_linalg_cholesky_decomp1(&l);
  for (size_t i = 0; i < n; ++i)
    std::fill_n(&factor[i * n + i] + 1, n - i - 1, 0.0);

  std::vector<double> x = mean;
  for (size_t chain = 0; chain < distinct_starts; ++chain) {
    for (int sweep = 0; sweep < (chain == 0 ? 200 : 5); ++sweep)
      gibbs_sweep(*this, precision, x.data(), r.get());
    starts.insert(starts.end(), x.begin(), x.end());
  }
}

std::vector<double> WalkProblem::start(size_t chains) const {
  std::vector<double> x(parameters * chains);
  for (size_t i = 0; i < parameters; ++i)
    for (size_t j = 0; j < chains; ++j)
      x[i * chains + j] = starts[j % distinct_starts * parameters + i];
  return x;
}

} // namespace bench
