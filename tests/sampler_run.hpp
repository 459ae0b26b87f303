// Linear problems, and runs of the sampler on them through the C API.
#pragma once

#include "assert_correct.hpp"
#include "io/handle.hpp"

#include <gsl/gsl_blas.h>

#include <array>

#include "harness.hpp"

namespace test {

using graft::io::allocate;
using graft::io::Handle;

constexpr std::array all_moves{"gibbs", "hmc", "pcn", "metropolis"};

// Noise is correlated as 0.6^distance.
inline LinearProblem make_problem(size_t m, const std::vector<double> &prior_sd, double sigma) {
  const size_t n = prior_sd.size();
  const Random random(m + n);
  LinearProblem problem{{m, n, random.normals(m * n)}, {m, 1}, {m, m}, prior_sd, prior_sd};
  Padded truth(n, 1);
  for (size_t j = 0; j < n; ++j)
    truth(j) = prior_sd[j] * (1 + random.normal());
  for (size_t i = 0; i < m; ++i) {
    problem.data(i) = sigma * random.normal();
    for (size_t j = 0; j < n; ++j)
      problem.green(i, j) /= prior_sd[j];
    for (size_t k = 0; k < m; ++k)
      problem.covariance(i, k) = sigma * sigma * std::pow(0.6, std::max(i, k) - std::min(i, k));
  }
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, problem.green, truth, 1, problem.data);
  return problem;
}

struct Run {
  Run() = default;
  Run(const LinearProblem &problem, size_t samples) {
    model = allocate(graft_model_alloc_linear, static_cast<const gsl_matrix *>(problem.green),
                     problem.data.vector(), static_cast<const gsl_matrix *>(problem.covariance));
    for (size_t j = 0; j < problem.prior_sd.size(); ++j)
      ASSERT_OK(graft_prior_add_normal(prior.get(), 1, problem.prior_mean[j], problem.prior_sd[j]));
    ASSERT_OK(graft_sampler_options_set_samples(options.get(), samples));
  }

  void use(const char *move) { ASSERT_OK(graft_sampler_options_set_move(options.get(), move)); }

  void start() { sampler = allocate(graft_sampler_alloc, model.get(), prior.get(), options.get()); }

  Posterior finish(size_t parameters) {
    start();
    while (graft_sampler_done(sampler.get()) == 0)
      ASSERT_OK(graft_sampler_iterate(sampler.get()));
    Padded samples(graft_sampler_size(sampler.get()), parameters);
    double log_evidence = 0;
    ASSERT_OK(graft_sampler_samples(sampler.get(), samples, nullptr));
    ASSERT_OK(graft_sampler_log_evidence(sampler.get(), &log_evidence));
    return describe(samples.values(), parameters, log_evidence);
  }

  Handle<graft_model> model;
  Handle<graft_prior> prior = allocate(graft_prior_alloc);
  Handle<graft_sampler_options> options = allocate(graft_sampler_options_alloc);
  Handle<graft_sampler> sampler;
};

} // namespace test
