// The sampler through the C API.
#include "closed_form.hpp"
#include "io/handle.hpp"

#include <gsl/gsl_blas.h>

#include "harness.hpp"

using namespace test;
using graft::io::allocate;
using graft::io::Handle;

namespace {

// Noise is correlated as 0.6^distance.
LinearProblem make_problem(size_t m, const std::vector<double> &prior_sd, double sigma) {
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

void assert_samples_correctly(const LinearProblem &problem, size_t samples = 2049) {
  Run run(problem, samples);
  assert_correct(run.finish(problem.prior_sd.size()), closed_form(problem), samples);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
  ck_assert_str_eq(graft_sampler_device(run.sampler.get()), is_on_gpu() ? "gpu" : "cpu");
}

START_TEST(correlated_noise) {
  assert_samples_correctly(make_problem(21, {1, 2, 3, 1, 0.5}, 0.3), 8192);
}
END_TEST

START_TEST(one_parameter_and_one_observation) {
  assert_samples_correctly(make_problem(1, {2}, 0.1));
}
END_TEST

START_TEST(more_parameters_than_observations) {
  assert_samples_correctly(make_problem(3, std::vector<double>(9, 1), 0.05));
}
END_TEST

START_TEST(scales_far_apart) { assert_samples_correctly(make_problem(8, {1, 1e7, 1e-7}, 0.2)); }
END_TEST

START_TEST(very_precise_data) { assert_samples_correctly(make_problem(6, {1, 1}, 1e-9)); }
END_TEST

// x + y = 1 to 1e-9, and x - y is free: a covariance whose condition number is 1e18.
START_TEST(a_very_thin_ridge) {
  Run run({{1, 2, {1, 1}}, {1, 1, {1}}, {1, 1, {1e-18}}, {0, 0}, {1, 1}}, 2049);
  const double log_evidence = std::log(gsl_ran_gaussian_pdf(1, M_SQRT2));
  assert_correct(run.finish(2), {{0.5, 0.5}, {M_SQRT1_2, M_SQRT1_2}, log_evidence}, 2049);
}
END_TEST

// Two independent parameters. The first is a half normal of scale 0.1, and the second a normal.
START_TEST(a_posterior_pressed_against_a_bound) {
  Run run;
  const Padded green(2, 2, {1, 0, 0, 1});
  run.model = allocate(graft_model_alloc_linear_sd, static_cast<const gsl_matrix *>(green),
                       Padded(2, 1, {2, 5}).vector(), Padded(2, 1, {0.1, 1}).vector());
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, 2, 12));
  ASSERT_OK(graft_prior_add_normal(run.prior.get(), 1, 3, 1));
  const Posterior exact{{2 + 0.1 * std::sqrt(2 / M_PI), 4},
                        {0.1 * std::sqrt(1 - 2 / M_PI), M_SQRT1_2},
                        std::log(0.5 / 10 * gsl_ran_gaussian_pdf(2, M_SQRT2))};
  assert_correct(run.finish(2), exact, 8192);

  Padded samples(8192, 2);
  const Padded log_likelihood(8192, 1);
  ASSERT_OK(graft_sampler_samples(run.sampler.get(), samples, log_likelihood.vector()));
  for (size_t j = 0; j < 8192; j += 7) {
    const double expected = std::log(gsl_ran_gaussian_pdf(samples(j, 0) - 2, 0.1) *
                                     gsl_ran_ugaussian_pdf(samples(j, 1) - 5));
    ASSERT_NEAR(log_likelihood(j), expected, 1e-10);
    ck_assert(samples(j, 0) >= 2);
  }
}
END_TEST

START_TEST(fewer_samples_than_parameters) {
  const LinearProblem problem = make_problem(4, std::vector<double>(200, 1), 5);
  Run run(problem, 64);
  assert_correct(run.finish(200), closed_form(problem), 64);
}
END_TEST

START_TEST(a_seed_repeats_and_others_differ) {
  Run run(make_problem(5, {1, 1, 1}, 0.5), 3);
  const std::vector<double> first = run.finish(3).mean;
  ck_assert(run.finish(3).mean == first);
  ASSERT_OK(graft_sampler_options_set_replicate(run.options.get(), 1));
  const std::vector<double> second = run.finish(3).mean;
  ASSERT_OK(graft_sampler_options_set_seed(run.options.get(), (uint64_t{1} << 32) + 1));
  ck_assert(second != first && run.finish(3).mean != second);
}
END_TEST

START_TEST(stages_halve_the_effective_size) {
  Run run(make_problem(9, {1, 1, 1}, 0.01), 1000);
  run.finish(3);
  const auto get = [&](size_t stage, graft_stage_field field) {
    return graft_sampler_stage(run.sampler.get(), stage, field);
  };
  const size_t last = graft_sampler_stages(run.sampler.get()) - 1;
  ck_assert(last > 3 && get(last, GRAFT_STAGE_BETA) == 1);
  for (size_t stage = 0; stage < last; ++stage) {
    ck_assert(get(stage, GRAFT_STAGE_BETA) < get(stage + 1, GRAFT_STAGE_BETA));
    ASSERT_NEAR(get(stage, GRAFT_STAGE_EFFECTIVE_SAMPLES), 500, 2);
    ASSERT_NEAR(get(stage, GRAFT_STAGE_ACCEPTANCE), 0.3, 0.06);
  }
  ASSERT_OK(graft_sampler_iterate(run.sampler.get()));
  ck_assert(std::isnan(get(last + 1, GRAFT_STAGE_BETA)));
}
END_TEST

START_TEST(an_unfinished_run_has_no_evidence) {
  Run run(make_problem(5, {1, 1}, 0.01), 100);
  run.start();
  ASSERT_OK(graft_sampler_iterate(run.sampler.get()));
  double log_evidence = 0;
  ck_assert_int_eq(graft_sampler_log_evidence(run.sampler.get(), &log_evidence), GRAFT_INCOMPLETE);
  ck_assert_int_eq(graft_sampler_test(run.sampler.get()), GRAFT_INCOMPLETE);
  ck_assert(std::isnan(log_evidence));
}
END_TEST

#define ASSERT_REFUSED(call, status, part) ASSERT_FAILS(call, status, status, part)

START_TEST(too_few_steps_or_samples_are_reported) {
  Run run(make_problem(30, std::vector<double>(20, 1), 1), 500);
  ASSERT_OK(graft_sampler_options_set_max_steps(run.options.get(), 12));
  run.finish(20);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "raise max_steps");
  ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 13));
  run.finish(20);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "13 steps");
  ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), 8));
  run.finish(20);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "raise samples");
}
END_TEST

START_TEST(bad_models_are_refused) {
  graft_model *model = nullptr;
  const Padded green(2, 1, {1, 1});
  const Padded data(2, 1);
  const auto with_covariance = [&](const std::vector<double> &values) {
    return graft_model_alloc_linear(&model, green, data.vector(), Padded(2, 2, values));
  };
  const auto with_sd = [&](const Padded &g, const Padded &d, const Padded &sd) {
    return graft_model_alloc_linear_sd(&model, g, d.vector(), sd.vector());
  };
  ASSERT_REFUSED(with_covariance({1, 2, 2, 1}), GRAFT_NOT_POSITIVE_DEFINITE, "leading 2 x 2");
  ASSERT_REFUSED(with_covariance({1, 0, 0.5, 1}), GRAFT_NOT_POSITIVE_DEFINITE, "not symmetric");
  ASSERT_REFUSED(with_covariance({1, 0, 0, NAN}), GRAFT_NOT_FINITE, "covariance is NaN");
  ASSERT_REFUSED(with_sd(green, data, {2, 1, {1, 0}}), GRAFT_NOT_POSITIVE_DEFINITE, "row 1");
  ASSERT_REFUSED(with_sd(green, {3, 1}, green), GRAFT_SHAPE_MISMATCH, "data has 3 entries");
  ASSERT_REFUSED(with_sd({2, 1, {NAN}}, data, green), GRAFT_NOT_FINITE, "green is NaN");
  ck_assert_ptr_null(model);
  ASSERT_OK(with_covariance({1, 0.33333, 0.33334, 1}));
  graft_model_free(model);
}
END_TEST

START_TEST(bad_priors_and_options_are_refused) {
  Run run(make_problem(2, {1}, 1), 10);
  graft_prior *prior = run.prior.get();
  constexpr graft_status invalid = GRAFT_INVALID_ARGUMENT;
  ASSERT_REFUSED(graft_prior_add_normal(prior, 1, 0, 0), invalid, "sd = 0");
  ASSERT_REFUSED(graft_prior_add_normal(prior, 1, 5, 1e-14), invalid, "double precision");
  ASSERT_REFUSED(graft_prior_add_uniform(prior, 1, 0, 1e-170), invalid, "double precision");
  ASSERT_REFUSED(graft_prior_add_normal(prior, 0, 0, 1), invalid, "count is 0");
  ASSERT_REFUSED(graft_prior_add_uniform(prior, 1, 1, 1), invalid, "low < high");
  ASSERT_REFUSED(graft_prior_add_uniform(prior, 1, 0, INFINITY), invalid, "finite");
  ASSERT_REFUSED(graft_sampler_options_set_samples(run.options.get(), 1), invalid, "samples is 1");
  ASSERT_REFUSED(graft_sampler_iterate(nullptr), invalid, "sampler is NULL");
  run.start();
  ASSERT_REFUSED(graft_sampler_samples(run.sampler.get(), Padded(1, 10), nullptr),
                 GRAFT_SHAPE_MISMATCH, "expected 10 x 1");
  ASSERT_OK(graft_prior_add_uniform(prior, 2, 0, 1));
  graft_sampler *sampler = nullptr;
  ASSERT_REFUSED(graft_sampler_alloc(&sampler, run.model.get(), prior, nullptr),
                 GRAFT_SHAPE_MISMATCH, "the prior has 3 parameters, but the model has 1");
}
END_TEST

const Registration group({"sampler",
                          on_both,
                          {correlated_noise, one_parameter_and_one_observation,
                           more_parameters_than_observations, scales_far_apart, very_precise_data,
                           a_very_thin_ridge, a_posterior_pressed_against_a_bound,
                           fewer_samples_than_parameters, a_seed_repeats_and_others_differ,
                           stages_halve_the_effective_size, an_unfinished_run_has_no_evidence,
                           too_few_steps_or_samples_are_reported, bad_models_are_refused,
                           bad_priors_and_options_are_refused}});

} // namespace
