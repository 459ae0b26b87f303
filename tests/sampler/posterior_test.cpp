// Linear models with known posteriors, by every move.
#include <gsl/gsl_sf_erf.h>

#include "sampler/sampler_run.hpp"

using namespace test;

namespace {

void assert_right_by(const char *move, Run &run, const Posterior &exact) {
  run.use(move);
  const Posterior found = run.finish(exact.mean.size());
  const graft_sampler *sampler = run.sampler.get();
  const auto samples = static_cast<double>(graft_sampler_size(sampler));
  const auto stages = static_cast<double>(graft_sampler_stages(sampler));
  ck_assert_str_eq(graft_sampler_move(sampler), move);
  ck_assert_str_eq(graft_sampler_device(sampler), is_on_gpu() ? "gpu" : "cpu");
  ASSERT_OK(graft_sampler_test(sampler));
  assert_correct(found, exact, graft_sampler_size(sampler));
  // Each stage adds a variance of about 1 / samples.
  ASSERT_NEAR(found.log_evidence, exact.log_evidence, 5 * std::sqrt(stages / samples));
}

void assert_right(Run &run, const Posterior &exact) {
  for (const char *move : move_names())
    assert_right_by(move, run, exact);
}

void assert_samples_correctly(const LinearProblem &problem, size_t samples = 2049) {
  Run run(problem, samples);
  assert_right(run, closed_form(problem));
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
  assert_right(run, {{0.5, 0.5}, {M_SQRT1_2, M_SQRT1_2}, log_evidence});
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
  assert_right(run, exact);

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
  assert_samples_correctly(make_problem(4, std::vector<double>(200, 1), 5), 64);
}
END_TEST

// The same ridge inside a square, where it is uniform, and with bounds on one parameter alone.
START_TEST(a_very_thin_ridge_between_bounds) {
  Run run({{1, 2, {1, 1}}, {1, 1, {1}}, {1, 1, {1e-18}}, {}, {}}, 2049);
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 2, 0, 2));
  const double sd = 1 / std::sqrt(12.0);
  for (const char *move : {"gibbs", "metropolis"})
    assert_right_by(move, run, {{0.5, 0.5}, {sd, sd}, std::log(0.25)});
  run.prior = allocate(graft_prior_alloc);
  ASSERT_OK(graft_prior_add_normal(run.prior.get(), 1, 0, 1));
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, -50, 50));
  assert_right(run, {{0, 1}, {1, 1}, std::log(0.01)});
}
END_TEST

// Smooth kernels and sigma = 1e-9 give a condition number of 1e10. Bounds that lie far out change
// nothing, but bring in the sweeps, and the draw of the other parameters given theirs.
START_TEST(idle_bounds_do_not_change_an_ill_conditioned_posterior) {
  constexpr size_t n = 24;
  constexpr size_t samples = 500;
  LinearProblem problem{{n, n},
                        {n, 1},
                        {n, n, scaled_identity(n, 1e-18)},
                        std::vector<double>(n),
                        std::vector<double>(n, 100)};
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j)
      problem.green(i, j) =
          std::exp(-std::pow((static_cast<double>(i) - static_cast<double>(j)) / 8, 2));
  Run run(problem, samples);
  const Posterior free = run.finish(n);
  run.prior = allocate(graft_prior_alloc);
  for (size_t j = 0; j < n; ++j)
    ASSERT_OK(graft_prior_add_truncated_normal(run.prior.get(), 1, 0, 100,
                                               j % 3 == 0 ? -INFINITY : -1e3, INFINITY));
  ASSERT_OK(graft_sampler_options_set_max_stages(run.options.get(), 300));
  assert_correct(run.finish(n), free, samples / 2);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
}
END_TEST

// The datum lies 300 sd outside the first prior, so the posterior is exponential with rate 300. The
// second prior lies in its own far tail, where it is exponential with rate 1e10, and has no data.
START_TEST(posteriors_far_in_both_tails) {
  Run run({{1, 2, {1, 0}}, {1, 1, {300}}, {1, 1, {1}}, {}, {}}, 4099);
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, -5, 0));
  ASSERT_OK(graft_prior_add_truncated_normal(run.prior.get(), 1, -1e10, 1, 0, INFINITY));
  assert_right(
      run,
      {{-1 / 300.0, 1e-10}, {1 / 300.0, 1e-10}, gsl_sf_log_erfc(300 / M_SQRT2) - std::log(10.0)});
}
END_TEST

// Fitted to the samples that they move, these moves would be off by about 1.
START_TEST(the_evidence_is_unbiased_with_many_parameters_for_the_samples) {
  constexpr size_t seeds = 6;
  const LinearProblem problem = make_problem(50, std::vector<double>(40, 1), 4);
  Run run(problem, 400);
  for (const auto &[move, steps] : {std::pair{"hmc", 1}, {"metropolis", 80}}) {
    run.use(move);
    ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), steps));
    double sum = 0;
    for (size_t seed = 0; seed < seeds; ++seed) {
      ASSERT_OK(graft_sampler_options_set_seed(run.options.get(), seed));
      sum += run.finish(40).log_evidence;
    }
    ASSERT_NEAR(sum / seeds, closed_form(problem).log_evidence, 0.45);
  }
}
END_TEST

const Registration group(
    {"posteriors",
     on_both,
     {correlated_noise, one_parameter_and_one_observation, more_parameters_than_observations,
      scales_far_apart, very_precise_data, a_very_thin_ridge, a_posterior_pressed_against_a_bound,
      fewer_samples_than_parameters, a_very_thin_ridge_between_bounds, posteriors_far_in_both_tails,
      idle_bounds_do_not_change_an_ill_conditioned_posterior,
      the_evidence_is_unbiased_with_many_parameters_for_the_samples}});

} // namespace
