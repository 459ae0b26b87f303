// The sampler's settings, records and refusals, through the C API.
#include "api/sampler/handles.hpp"
#include "sampler/moves/traits.hpp"
#include "support/heap.hpp"

#include <cstdlib>

#include "sampler/sampler_run.hpp"

using namespace test;

namespace {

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
  run.use("metropolis");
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

START_TEST(too_few_steps_or_samples_are_reported) {
  Run run(make_problem(30, std::vector<double>(20, 1), 1), 500);
  run.use("metropolis");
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

START_TEST(the_limit_of_steps_ends_the_run_unconverged) {
  Run run(make_problem(1, {1}, 0.01), 8192);
  run.use("metropolis");
  ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 4));
  run.finish(1);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
  ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 0));
  ASSERT_OK(graft_sampler_options_set_max_steps(run.options.get(), 4));
  run.finish(1);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "raise max_steps");
}
END_TEST

START_TEST(the_smallest_populations_move_and_stay_in_the_prior) {
  for (const size_t samples : {2, 3, 12})
    for (const char *move : move_names()) {
      Run run({{1, 1, {1}}, {1, 1, {5}}, {1, 1, {1}}, {}, {}}, samples);
      ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, 5, 6));
      run.use(move);
      ASSERT_NEAR(run.finish(1).mean[0], 5.5, 0.5);
      ck_assert(graft_sampler_stage(run.sampler.get(), 0, GRAFT_STAGE_STEPS) > 0);
    }
}
END_TEST

START_TEST(what_double_precision_cannot_resolve_is_reported) {
  for (const char *move : move_names()) {
    Run misfit({{2, 1, {1, 0}}, {2, 1, {0, 1e10}}, {2, 2, {1, 0, 0, 1}}, {0}, {100}}, 100);
    misfit.use(move);
    misfit.finish(1);
    ASSERT_REFUSED(graft_sampler_test(misfit.sampler.get()), GRAFT_NOT_CONVERGED, "the units");

    Run narrow({{1, 1, {1}}, {1, 1, {1e6}}, {1, 1, {1e-24}}, {1e6}, {1}}, 100);
    narrow.use(move);
    narrow.start();
    while (graft_sampler_done(narrow.sampler.get()) == 0 &&
           graft_sampler_iterate(narrow.sampler.get()) == GRAFT_SUCCESS) {
    }
    ASSERT_CONTAINS(graft_last_error(), "subtract an offset");
  }
}
END_TEST

START_TEST(the_limit_of_stages_ends_the_run_unconverged) {
  Run run(make_problem(5, {1, 1}, 0.01), 500);
  run.finish(2);
  const size_t needed = graft_sampler_stages(run.sampler.get());
  ASSERT_OK(graft_sampler_options_set_max_stages(run.options.get(), needed));
  run.finish(2);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
  ASSERT_OK(graft_sampler_options_set_max_stages(run.options.get(), needed - 1));
  run.finish(2);
  ck_assert_uint_eq(graft_sampler_stages(run.sampler.get()), needed - 1);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "raise max_stages");
}
END_TEST

START_TEST(a_population_that_cannot_fit_is_refused_with_its_size) {
  Run run(make_problem(2, std::vector<double>(500, 1), 1), 2000000000);
  graft_sampler *sampler = nullptr;
  ASSERT_REFUSED(graft_sampler_alloc(&sampler, run.model.get(), run.prior.get(), run.options.get()),
                 GRAFT_NO_MEMORY, "2000000000 samples of 500 parameters need 38");
}
END_TEST

const char *needs_heap_figures() {
  const std::vector<char> probe(1 << 20);
  return heap_bytes() < static_cast<double>(probe.size()) ? "malloc gives no figures" : nullptr;
}

START_TEST(memory_is_as_foretold_and_does_not_grow_with_stages) {
  for (const auto &[parameters, samples] :
       {std::pair<size_t, size_t>{2, 20000}, {60, 2000}, {300, 40}})
    for (const char *move : move_names()) {
      Run run(make_problem(3, std::vector<double>(parameters, 1), 1e-3), samples);
      run.prior = graft::io::allocate(graft_prior_alloc);
      ASSERT_OK(graft_prior_add_uniform(run.prior.get(), parameters, -5, 5));
      ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 1));
      run.use(move);
      const double before = heap_bytes();
      run.start();
      std::array<double, 3> used{};
      for (double &bytes : used) {
        ASSERT_OK(graft_sampler_iterate(run.sampler.get()));
        bytes = heap_bytes() - before;
      }
      const double foretold = graft::bytes_needed(
          graft::move_named(run.sampler->sampler->progress().move), parameters, samples);
      ck_assert_msg(used[2] <= foretold && used[2] < 1.01 * used[0], "%s uses %g, %g of %g", move,
                    used[0], used[2], foretold);
      ck_assert_msg(used[2] > foretold / 2 || move == std::string("metropolis"), "%s uses %g of %g",
                    move, used[2], foretold);
    }
}
END_TEST

// A data set with a noise scale, one without, and a multivariate prior.
START_TEST(a_joint_problem_needs_no_more_than_foretold) {
  for (const auto &[n, samples] : {std::pair<size_t, size_t>{40, 1000}, {120, 40}})
    for (const char *move : {"gibbs", "hmc"}) {
      const Handle<graft_model> part = linear_model(make_problem(3, std::vector<double>(n, 1), 1));
      Run run;
      run.model = allocate(graft_model_alloc_joint, n + 1);
      ASSERT_OK(graft_model_add(run.model.get(), part.get(), nullptr));
      ASSERT_OK(graft_model_add(run.model.get(), part.get(), nullptr));
      ASSERT_OK(graft_model_set_noise_scale(run.model.get(), 0, n));
      ASSERT_OK(graft_prior_add_multivariate_normal(run.prior.get(), Padded(n, 1).vector(),
                                                    Padded(n, n, scaled_identity(n, 1)), nullptr,
                                                    nullptr));
      ASSERT_OK(graft_prior_add_log_uniform(run.prior.get(), 1, 1, 2));
      ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), samples));
      ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 6));
      run.use(move);
      const double before = heap_bytes();
      run.start();
      ASSERT_OK(graft_sampler_iterate(run.sampler.get()));
      const double used = heap_bytes() - before;
      const double foretold = graft::bytes_needed(
          graft::move_named(run.sampler->sampler->progress().move), n + 1, samples, 5);
      ck_assert_msg(used <= foretold && used > foretold / 4, "%s uses %g of %g", move, used,
                    foretold);
    }
}
END_TEST

START_TEST(threads_do_not_change_the_result) {
  Run run(make_problem(3, std::vector<double>(70, 1), 3), 4000);
  run.prior = graft::io::allocate(graft_prior_alloc);
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 70, -1, 1));
  ASSERT_OK(graft_sampler_options_set_max_stages(run.options.get(), 1));
  ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 1));
  for (const char *move : {"gibbs", "hmc"}) {
    run.use(move);
    setenv("OMP_NUM_THREADS", "1", 1);
    const std::vector<double> alone = run.finish(70).mean;
    setenv("OMP_NUM_THREADS", "3", 1);
    ASSERT_NEAR(largest_difference(run.finish(70).mean, alone), 0, 1e-12);
  }
  unsetenv("OMP_NUM_THREADS");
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
  ASSERT_REFUSED(with_covariance({1, 0.333, 0.335, 1}), GRAFT_NOT_POSITIVE_DEFINITE, "(0, 1)");
  ASSERT_REFUSED(with_covariance({1, 0.3, 0.4, 1}), GRAFT_NOT_POSITIVE_DEFINITE, "not symmetric");
  ASSERT_REFUSED(with_covariance({1, 0, 0, NAN}), GRAFT_NOT_FINITE, "covariance is NaN");
  ASSERT_REFUSED(with_sd(green, data, {2, 1, {1, 0}}), GRAFT_NOT_POSITIVE_DEFINITE, "row 1");
  ASSERT_REFUSED(with_sd(green, {3, 1}, green), GRAFT_SHAPE_MISMATCH, "data has 3 entries");
  ASSERT_REFUSED(with_sd({2, 1, {NAN}}, data, green), GRAFT_NOT_FINITE, "green is NaN");
  ck_assert_ptr_null(model);
  ASSERT_OK(with_covariance({2.5e-5, 1.23e-5, 1.24e-5, 2.5e-5}));
  graft_model_free(model);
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
  ASSERT_REFUSED(graft_prior_add_truncated_normal(prior, 1, 0, 1, 2, NAN), invalid, "low < high");
  ASSERT_REFUSED(graft_prior_add_truncated_normal(prior, 1, 0, 1, 1e9, 2e9), invalid, "precision");
  ASSERT_REFUSED(graft_sampler_options_set_move(run.options.get(), "nuts"), invalid,
                 "expected auto");
  ASSERT_REFUSED(graft_sampler_options_set_move(run.options.get(), nullptr), invalid, "is NULL");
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
                          {a_seed_repeats_and_others_differ, stages_halve_the_effective_size,
                           an_unfinished_run_has_no_evidence, too_few_steps_or_samples_are_reported,
                           the_limit_of_steps_ends_the_run_unconverged,
                           the_smallest_populations_move_and_stay_in_the_prior,
                           what_double_precision_cannot_resolve_is_reported,
                           the_limit_of_stages_ends_the_run_unconverged,
                           a_population_that_cannot_fit_is_refused_with_its_size,
                           bad_models_are_refused, bad_priors_and_options_are_refused}});
const Registration threads({"threads", on_cpu, {threads_do_not_change_the_result}});
const Registration memory({"sampler-memory",
                           on_cpu,
                           {memory_is_as_foretold_and_does_not_grow_with_stages,
                            a_joint_problem_needs_no_more_than_foretold},
                           needs_heap_figures});

} // namespace
