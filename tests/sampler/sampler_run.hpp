// Linear problems, and runs of the sampler on them through the C API.
#pragma once

#include "dense/assert_correct.hpp"
#include "io/handle.hpp"

#include <gsl/gsl_blas.h>

#include <array>

#include "support/harness.hpp"

namespace test {

using graft::io::allocate;
using graft::io::Handle;

inline std::vector<const char *> move_names() {
  std::vector<const char *> names;
  while (const char *name = graft_sampler_move_name(names.size()))
    names.push_back(name);
  ck_assert_uint_ge(names.size(), 4);
  return names;
}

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

inline Handle<graft_model> linear_model(const LinearProblem &problem) {
  return allocate(graft_model_alloc_linear, static_cast<const gsl_matrix *>(problem.green),
                  problem.data.vector(), static_cast<const gsl_matrix *>(problem.covariance));
}

struct Run {
  Run() = default;
  Run(const LinearProblem &problem, size_t samples) : model(linear_model(problem)) {
    for (size_t j = 0; j < problem.prior_sd.size(); ++j)
      ASSERT_OK(graft_prior_add_normal(prior.get(), 1, problem.prior_mean[j], problem.prior_sd[j]));
    ASSERT_OK(graft_sampler_options_set_samples(options.get(), samples));
  }

  void use(const char *move) { ASSERT_OK(graft_sampler_options_set_move(options.get(), move)); }

  void start() {
    sampler = cascade ? allocate(graft_sampler_alloc_cascade, model.get(), prior.get(),
                                 options.get(), cascade.get())
                      : allocate(graft_sampler_alloc, model.get(), prior.get(), options.get());
  }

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

  void assert_gives(const Posterior &exact) {
    const Posterior found = finish(exact.mean.size());
    assert_correct(found, exact, graft_sampler_size(sampler.get()));
    ASSERT_NEAR(found.log_evidence, exact.log_evidence,
                5 * std::sqrt(static_cast<double>(graft_sampler_stages(sampler.get()) + 4) /
                              static_cast<double>(graft_sampler_size(sampler.get()))));
    ASSERT_OK(graft_sampler_test(sampler.get()));
  }

  // The finished run as a start for a model whose first data sets are its own.
  Handle<graft_cascade> hand_on(const size_t *parameters, size_t datasets) const {
    Padded samples(graft_sampler_size(sampler.get()), graft_model_parameters(model.get()));
    const Padded log_likelihood(samples.rows(), 1);
    double log_evidence = 0;
    ASSERT_OK(graft_sampler_samples(sampler.get(), samples, log_likelihood.vector()));
    ASSERT_OK(graft_sampler_log_evidence(sampler.get(), &log_evidence));
    Handle<graft_cascade> start = allocate(graft_cascade_alloc, static_cast<gsl_matrix *>(samples),
                                           parameters, log_likelihood.vector(), log_evidence);
    for (size_t dataset = 0; dataset < datasets; ++dataset)
      ASSERT_OK(graft_cascade_add_dataset(start.get(), dataset, nullptr));
    return start;
  }

  Handle<graft_model> model;
  Handle<graft_cascade> cascade;
  Handle<graft_prior> prior = allocate(graft_prior_alloc);
  Handle<graft_sampler_options> options = allocate(graft_sampler_options_alloc);
  Handle<graft_sampler> sampler;
};

} // namespace test
