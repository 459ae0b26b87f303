// Several data sets, noise scales and cascades, against closed forms.
#include "distributions/weighted_sums.hpp"

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

constexpr size_t samples = 2048;

// The first data set sees parameters 0 to 2 of 5, and the second 4, 1, 2 and 3, in that order.
const std::vector<size_t> second_columns{4, 1, 2, 3};

struct TwoSets {
  LinearProblem first = make_problem(9, {1, 1, 1}, 0.4);
  LinearProblem second = make_problem(3, {1, 1, 1, 1}, 0.5);

  // As one problem, with zeros for the columns that a data set lacks.
  LinearProblem padded(double first_scale = 1, double second_scale = 1) const {
    const auto widen = [](const LinearProblem &part, const std::vector<size_t> &columns,
                          double scale) {
      LinearProblem wide{{part.green.rows(), 5},
                         part.data,
                         part.covariance,
                         std::vector<double>(5, 1),
                         std::vector<double>(5, 1)};
      gsl_matrix_scale(wide.covariance, scale * scale);
      for (size_t i = 0; i < part.green.rows(); ++i)
        for (size_t k = 0; k < columns.size(); ++k)
          wide.green(i, columns[k]) = part.green(i, k);
      return wide;
    };
    return stack(widen(first, {0, 1, 2}, first_scale), widen(second, second_columns, second_scale));
  }

  Run run(size_t scales = 0) const {
    Run run;
    run.model = allocate(graft_model_alloc_joint, 5 + scales);
    check(graft_model_add(run.model.get(), linear_model(first).get(), nullptr));
    check(graft_model_add(run.model.get(), linear_model(second).get(), second_columns.data()));
    check(graft_prior_add_normal(run.prior.get(), 5, 1, 1));
    check(graft_sampler_options_set_samples(run.options.get(), samples));
    return run;
  }
};

START_TEST(data_sets_need_no_padding) {
  const TwoSets sets;
  for (const char *move : move_names()) {
    Run run = sets.run();
    run.use(move);
    run.assert_gives(closed_form(sets.padded()));
  }
  const Run run = sets.run();
  const Padded x(1, 5, {9, 0, 0, 0, 1});
  Padded predicted(1, 3);
  ASSERT_OK(graft_model_predict(run.model.get(), 1, x, predicted));
  ASSERT_NEAR(predicted(0, 2), sets.second.green(2, 0), 1e-14);
}
END_TEST

// The first scale is log-uniform on [0.5, 4] and the second uniform on [0.5, 2].
Posterior with_scales(const TwoSets &sets, bool is_shared) {
  constexpr int points = 24;
  WeightedSums sums(is_shared ? 6 : 7);
  for (int a = 0; a < points; ++a)
    for (int b = 0; b < (is_shared ? 1 : points); ++b) {
      const double first = 0.5 * std::pow(8, (a + 0.5) / points);
      const double second = is_shared ? first : 0.5 + 1.5 * (b + 0.5) / points;
      Posterior given = closed_form(sets.padded(first, second));
      given.mean.insert(given.mean.end(), {first, second});
      given.mean.resize(is_shared ? 6 : 7);
      sums.add(std::exp(given.log_evidence), given.mean, given.sd);
    }
  return sums.posterior(is_shared ? points : points * points);
}

Run run_with_scales(const TwoSets &sets, bool is_shared) {
  Run run = sets.run(is_shared ? 1 : 2);
  check(graft_prior_add_log_uniform(run.prior.get(), 1, 0.5, 4));
  if (!is_shared)
    check(graft_prior_add_uniform(run.prior.get(), 1, 0.5, 2));
  check(graft_model_set_noise_scale(run.model.get(), 0, 5));
  check(graft_model_set_noise_scale(run.model.get(), 1, is_shared ? 5 : 6));
  return run;
}

START_TEST(noise_scales_are_sampled_with_the_rest) {
  const TwoSets sets;
  for (const bool is_shared : {false, true}) {
    const Posterior exact = with_scales(sets, is_shared);
    for (const char *move : {"auto", "hmc", "pcn"}) {
      Run run = run_with_scales(sets, is_shared);
      run.use(move);
      run.assert_gives(exact);
      ck_assert_str_eq(graft_sampler_move(run.sampler.get()), move[0] == 'a' ? "gibbs" : move);
    }
  }
}
END_TEST

// A data set with a scale and one without, on x0 >= 0 and 0 <= x1 <= 1.
START_TEST(noise_scales_and_bounds_go_together) {
  constexpr int points = 48;
  const std::vector<double> data{0.1, -0.9, 0.8};
  WeightedSums sums(3);
  for (int k = 0; k < points * points * points; ++k) {
    const auto at = [&](int stride) { return (k / stride % points + 0.5) / points; };
    const std::vector<double> x{4 * at(1), at(points), 0.2 + 2 * at(points * points)};
    double density = 8 * gsl_ran_ugaussian_pdf(x[0]) * gsl_ran_gaussian_pdf(x[0] - x[1] + 0.2, 0.3);
    for (const double datum : data)
      density *= gsl_ran_gaussian_pdf(x[0] + x[1] - datum, x[2]);
    sums.add(density, x);
  }

  Run run;
  run.model = allocate(graft_model_alloc_joint, 3);
  const LinearProblem sum{
      {3, 2, {1, 1, 1, 1, 1, 1}}, {3, 1, data}, {3, 3, scaled_identity(3, 1)}, {}, {}};
  const LinearProblem difference{{1, 2, {1, -1}}, {1, 1, {-0.2}}, {1, 1, {0.09}}, {}, {}};
  ASSERT_OK(graft_model_add(run.model.get(), linear_model(sum).get(), nullptr));
  ASSERT_OK(graft_model_add(run.model.get(), linear_model(difference).get(), nullptr));
  ASSERT_OK(graft_model_set_noise_scale(run.model.get(), 0, 2));
  ASSERT_OK(graft_prior_add_truncated_normal(run.prior.get(), 1, 0, 1, 0, HUGE_VAL));
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, 0, 1));
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, 0.2, 2.2));
  for (const size_t steps : {0, 12}) { // so many bring in the rescaling
    ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), steps));
    run.assert_gives(sums.posterior(points * points * points));
  }
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "gibbs");
}
END_TEST

// With fewer data than parameters the scale stays free over decades, and holds a part of the
// parameters as close as itself. Its logarithm is judged.
START_TEST(a_funnel_takes_few_steps) {
  constexpr size_t n = 10;
  constexpr int points = 200;
  const LinearProblem problem = make_problem(6, std::vector<double>(n, 1), 1);
  WeightedSums sums(n + 1);
  for (int k = 0; k < points; ++k) {
    const double log_scale = std::log(1e-6) + std::log(1e8) * (k + 0.5) / points;
    LinearProblem scaled = problem;
    gsl_matrix_scale(scaled.covariance, std::exp(2 * log_scale));
    Posterior given = closed_form(scaled);
    given.mean.push_back(log_scale);
    sums.add(std::exp(given.log_evidence), given.mean, given.sd);
  }

  Run run(problem, samples);
  run.model = allocate(graft_model_alloc_joint, n + 1);
  ASSERT_OK(graft_model_add(run.model.get(), linear_model(problem).get(), nullptr));
  ASSERT_OK(graft_model_set_noise_scale(run.model.get(), 0, n));
  ASSERT_OK(graft_prior_add_log_uniform(run.prior.get(), 1, 1e-6, 100));
  ASSERT_OK(graft_sampler_options_set_max_steps(run.options.get(), 150));
  const double log_evidence = run.finish(n + 1).log_evidence;
  Padded found(samples, n + 1);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
  ASSERT_OK(graft_sampler_samples(run.sampler.get(), found, nullptr));
  for (size_t j = 0; j < samples; ++j)
    found(j, n) = std::log(found(j, n));
  assert_correct(describe(found.values(), n + 1, log_evidence), sums.posterior(points), samples);
}
END_TEST

START_TEST(a_cascade_gives_the_joint_posterior) {
  const TwoSets sets;
  Run earlier(sets.first, 3000);
  earlier.finish(3);
  for (const char *move : move_names()) {
    Run run = sets.run();
    run.use(move);
    run.cascade = earlier.hand_on(nullptr, 1);
    run.assert_gives(closed_form(sets.padded()));
  }

  Run direct = sets.run();
  Run cascade = sets.run();
  cascade.cascade = earlier.hand_on(nullptr, 1);
  direct.finish(5);
  cascade.finish(5);
  ck_assert(graft_sampler_stages(cascade.sampler.get()) <
            graft_sampler_stages(direct.sampler.get()));
}
END_TEST

// The second data set comes first, with its scale, and then the same model goes on with a third.
START_TEST(cascades_chain_and_keep_their_noise_scales) {
  const TwoSets sets;
  const std::vector<size_t> places{4, 1, 2, 3, 6};
  Run first(sets.second, samples);
  first.model = allocate(graft_model_alloc_joint, 5);
  ASSERT_OK(graft_model_add(first.model.get(), linear_model(sets.second).get(), nullptr));
  ASSERT_OK(graft_model_set_noise_scale(first.model.get(), 0, 4));
  ASSERT_OK(graft_prior_add_uniform(first.prior.get(), 1, 0.5, 2));
  first.finish(5);

  Run second = run_with_scales(sets, false);
  second.cascade = first.hand_on(places.data(), 0);
  ASSERT_OK(graft_cascade_add_dataset(second.cascade.get(), 1, nullptr));
  Posterior exact = with_scales(sets, false);
  second.assert_gives(exact);

  Run third = run_with_scales(sets, false);
  const LinearProblem unrelated{{1, 1, {0}}, {1, 1, {1}}, {1, 1, {1}}, {}, {}};
  ASSERT_OK(graft_model_add(third.model.get(), linear_model(unrelated).get(), nullptr));
  third.cascade = second.hand_on(nullptr, 2);
  exact.log_evidence += std::log(gsl_ran_ugaussian_pdf(1));
  third.assert_gives(exact);
}
END_TEST

START_TEST(what_does_not_fit_is_refused) {
  const auto refuses = [](Run &run, const char *cause) {
    try {
      run.start();
    } catch (const graft::Error &error) {
      ASSERT_CONTAINS(error.what(), cause);
    }
    ck_assert_msg(run.sampler == nullptr, "expected: %s", cause);
  };
  TwoSets sets;
  Run earlier(sets.first, 64);
  earlier.finish(3);
  sets.first.data(0) += 0.3;
  Run run = sets.run();
  run.cascade = earlier.hand_on(nullptr, 1);
  refuses(run, "the data sets of the earlier run have changed");
  run.cascade = earlier.hand_on(nullptr, 2);
  refuses(run, "covers what that run did not sample: parameter 4");
  run.cascade = earlier.hand_on(nullptr, 0);
  refuses(run, "names no data set");
  earlier.cascade = earlier.hand_on(nullptr, 1);
  earlier.sampler.reset();
  refuses(earlier, "the cascade adds no data set");

  Run scaled = sets.run(1);
  ASSERT_OK(graft_prior_add_normal(scaled.prior.get(), 1, 1, 0.1));
  ASSERT_OK(graft_model_set_noise_scale(scaled.model.get(), 0, 5));
  refuses(scaled, "rules out negative values");
  const std::array<size_t, 3> twice{0, 1, 0};
  ASSERT_REFUSED(graft_model_add(run.model.get(), earlier.model.get(), twice.data()),
                 GRAFT_INVALID_ARGUMENT, "parameter 0 is named twice");
  ASSERT_REFUSED(graft_model_set_noise_scale(run.model.get(), 2, 0), GRAFT_INVALID_ARGUMENT,
                 "no data set 2");
}
END_TEST

const Registration group({"joint",
                          on_both,
                          {data_sets_need_no_padding, noise_scales_are_sampled_with_the_rest,
                           noise_scales_and_bounds_go_together, a_funnel_takes_few_steps,

                           a_cascade_gives_the_joint_posterior,
                           cascades_chain_and_keep_their_noise_scales,
                           what_does_not_fit_is_refused}});

} // namespace
