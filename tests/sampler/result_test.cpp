// <graft/result.h>: a whole run in one call.
#include "api/sampler/handles.hpp"
#include "support/thread_ranks.hpp"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>

#include "sampler/one_call.hpp"

using namespace test;
using namespace test::one_call;

namespace {

START_TEST(one_call_gives_the_closed_form) {
  const Sampled found = sample(replicated(line(), 3));
  const Posterior exact = closed_form(line());
  ASSERT_ENDS(found, GRAFT_SUCCESS, "");
  ASSERT_OK(graft_result_test(found.get()));
  ck_assert(graft_result_replicates(found.get()) == 3 &&
            graft_result_size(found.get()) == 3 * samples);
  ck_assert_str_eq(graft_result_move(found.get()), "gibbs");
  ck_assert_str_eq(graft_result_device(found.get()), is_on_gpu() ? "gpu" : "cpu");
  ck_assert_ptr_null(graft_result_warning(found.get(), 0));
  assert_correct(found.posterior(), exact, 3 * samples);
  const double error = graft_result_log_evidence_error(found.get());
  ASSERT_NEAR(error, 0.07, 0.05);
  ASSERT_NEAR(graft_result_log_evidence(found.get()), exact.log_evidence, 4 * error);
  ASSERT_NEAR(graft_result_r_hat(found.get()), 1, 0.005);
  const size_t last = graft_result_stages(found.get(), 2) - 1;
  ck_assert(graft_result_stage(found.get(), 2, last, GRAFT_STAGE_BETA) == 1);

  std::vector<double> values = found.values();
  for (size_t i = 0; i < 3; ++i) {
    graft_parameter_summary summary{};
    ASSERT_OK(graft_result_parameter(found.get(), i, &summary));
    gsl_sort(&values[i], 3, 3 * samples);
    const auto quantile = [&](double p) {
      return gsl_stats_quantile_from_sorted_data(&values[i], 3, 3 * samples, p);
    };
    ASSERT_NEAR(summary.mean, gsl_stats_mean(&values[i], 3, 3 * samples), 1e-13);
    ASSERT_NEAR(summary.sd, gsl_stats_sd(&values[i], 3, 3 * samples), 1e-13);
    ASSERT_NEAR(summary.lower, quantile(0.025), 1e-13);
    ASSERT_NEAR(summary.median, quantile(0.5), 1e-13);
    ASSERT_NEAR(summary.upper, quantile(0.975), 1e-13);
    ck_assert(summary.r_hat <= graft_result_r_hat(found.get()));
  }
}
END_TEST

START_TEST(each_replicate_is_that_of_a_sampler) {
  Run run = replicated(line(), 2);
  ASSERT_OK(graft_sampler_options_set_replicate(run.options.get(), 5));
  const std::vector<double> all = sample(run).values();
  ASSERT_OK(graft_sampler_options_set_replicate(run.options.get(), 6));
  run.finish(3);
  Padded second(samples, 3);
  ASSERT_OK(graft_sampler_samples(run.sampler.get(), second, nullptr));
  ck_assert(second.values() == std::vector(all.begin() + 3 * samples, all.end()));
}
END_TEST

int predict_twice(void * /*self*/, const graft_batch *batch, double *result) {
  for (size_t j = 0; j < batch->samples; ++j)
    result[2 * j] = result[2 * j + 1] = batch->x[j];
  return 0;
}

// x is measured as 1 and 9 with sd 1, so its posterior is N(10 / 3, 1 / 3).
Run measured_twice(graft_batch_fn predict) {
  graft_model_interface functions{};
  functions.version = GRAFT_INTERFACE_VERSION;
  functions.sample_log_likelihood = [](const gsl_vector *x, void * /*self*/) {
    return -(std::pow(x->data[0] - 1, 2) + std::pow(x->data[0] - 9, 2)) / 2;
  };
  functions.predict = predict;
  Run run = of_function(functions.sample_log_likelihood);
  run.model = allocate(graft_model_alloc, &functions, nullptr, size_t{1}, size_t{2});
  check(graft_model_set_observed(run.model.get(), 0, Padded(2, 1, {1, 9}).vector(),
                                 Padded(2, 1, {1, 1}).vector()));
  check(graft_sampler_options_set_replicates(run.options.get(), 2));
  return run;
}

START_TEST(a_model_of_ones_own_gets_its_fit) {
  const Sampled found = sample(measured_twice(predict_twice));
  ASSERT_ENDS(found, GRAFT_SUCCESS, "");
  graft_fit_summary fit{};
  ASSERT_OK(graft_result_fit(found.get(), 0, &fit));
  const double squares = (49 + 289) / 9.0;
  ck_assert(fit.observations == 2 && std::isnan(fit.noise_scale));
  ASSERT_NEAR(fit.chi_squared_per_datum, squares / 2, 0.3);
  ASSERT_NEAR(fit.rms_residual, std::sqrt(squares / 2), 0.04);
  ASSERT_NEAR(fit.variance_reduction, 1 - squares / 82, 0.01);
  ASSERT_CONTAINS(graft_result_warning(found.get(), 0), "data set 0 is fitted poorly");
  const Padded mean(2, 1);
  const Padded sd(2, 1);
  ASSERT_OK(graft_result_predictions(found.get(), 0, mean.vector(), sd.vector()));
  ASSERT_NEAR(mean(1), 10 / 3.0, 0.08);
  ASSERT_NEAR(sd(1), std::sqrt(1 / 3.0), 0.06);

  const Run prior_alone = measured_twice(predict_twice);
  check(graft_sampler_options_set_prior_only(prior_alone.options.get(), 1));
  ck_assert_ptr_null(graft_result_warning(sample(prior_alone).get(), 0));

  const Run unlit = measured_twice([](void *, const graft_batch *batch, double *) {
    return graft_fatal(batch->message, "dark");
  });
  const Sampled dark = sample(unlit);
  ASSERT_ENDS(dark, GRAFT_MODEL_FAILURE, "data set 0 has no predictions");
  ASSERT_NEAR(dark.posterior().mean[0], 10 / 3.0, 0.06);
  ASSERT_OK(graft_sampler_options_set_max_stages(unlit.options.get(), 1));
  ASSERT_ENDS(sample(unlit), GRAFT_MODEL_FAILURE, "the run has not converged: replicate 1");
}
END_TEST

struct Watcher {
  std::vector<graft_progress> seen{};
  size_t stop_in_replicate = SIZE_MAX;
  double stop_at_beta = 0;

  static int note(const graft_progress *progress, void *data) {
    auto &self = *static_cast<Watcher *>(data);
    self.seen.push_back(*progress);
    return static_cast<int>(progress->replicate == self.stop_in_replicate &&
                            progress->stage_is_done != 0 && progress->beta >= self.stop_at_beta);
  }
};

// The likelihood moves between the replicates, each of which is sound by itself.
START_TEST(replicates_that_disagree_have_not_converged) {
  Watcher watcher;
  const Run run = of_function(
      [](const gsl_vector *x, void *data) {
        const auto &seen = static_cast<Watcher *>(data)->seen;
        const bool is_later =
            !seen.empty() && (seen.back().replicate == 1 ||
                              (seen.back().beta == 1 && seen.back().stage_is_done != 0));
        return -std::pow((x->data[0] - (is_later ? 0.3 : -0.3)) / 0.2, 2) / 2;
      },
      &watcher);
  ASSERT_OK(graft_sampler_options_set_replicates(run.options.get(), 2));
  ASSERT_OK(graft_sampler_options_set_progress(run.options.get(), Watcher::note, &watcher));
  const Sampled found = sample(run);
  ASSERT_ENDS(found, GRAFT_NOT_CONVERGED, "R-hat of parameter 0");
  ASSERT_REFUSED(graft_result_test(found.get()), GRAFT_NOT_CONVERGED, "replicates disagree");
  ck_assert(graft_result_r_hat(found.get()) > 2);
}
END_TEST

START_TEST(progress_sees_every_stage_and_can_stop_the_run) {
  const Run run = replicated(line(), 3);
  const std::vector<double> unwatched = sample(run).values();
  const auto watched = [&](Watcher &watcher) {
    ASSERT_OK(graft_sampler_options_set_progress(run.options.get(), Watcher::note, &watcher));
    return sample(run);
  };
  Watcher watcher;
  const Sampled whole = watched(watcher);
  ck_assert(whole.values() == unwatched);
  size_t stages = 0;
  for (const graft_progress &seen : watcher.seen) {
    const auto field = [&](graft_stage_field which) {
      return graft_result_stage(whole.get(), seen.replicate, seen.stage, which);
    };
    ck_assert(seen.beta == field(GRAFT_STAGE_BETA));
    ck_assert(seen.stage_is_done == 0 ||
              static_cast<double>(seen.steps) == field(GRAFT_STAGE_STEPS));
    stages += seen.replicate == 1 ? seen.stage_is_done : 0;
  }
  ck_assert_uint_eq(stages, graft_result_stages(whole.get(), 1));

  const auto finished_after = [&](size_t replicate, double beta) {
    Watcher stopper{{}, replicate, beta};
    const Sampled stopped = watched(stopper);
    ASSERT_ENDS(stopped, GRAFT_INCOMPLETE, "of 3 replicates");
    ck_assert(stopper.seen.back().replicate == replicate && stopper.seen.back().stage_is_done != 0);
    if (stopped.result) {
      const std::vector<double> kept = stopped.values();
      ck_assert(std::equal(kept.begin(), kept.end(), unwatched.begin()));
      ck_assert(std::isfinite(graft_result_log_evidence_error(stopped.get())));
      ASSERT_REFUSED(graft_result_test(stopped.get()), GRAFT_NOT_CONVERGED, "was stopped");
    }
    return graft_result_replicates(stopped.get());
  };
  ck_assert(finished_after(0, 0) == 0 && finished_after(1, 0) == 1 && finished_after(1, 1) == 2);
  Watcher too_late{{}, 2, 1};
  ASSERT_ENDS(watched(too_late), GRAFT_SUCCESS, "");
}
END_TEST

START_TEST(a_cascade_inherits_the_evidence_and_the_doubts) {
  const TwoRuns runs;
  const Sampled earlier = sample(runs.first);
  const Sampled both = sample(runs.joint, runs.from(earlier));
  ASSERT_ENDS(both, GRAFT_SUCCESS, "");
  assert_correct(both.posterior(), closed_form(stack(line(), runs.later)), samples);
  ck_assert(graft_result_log_evidence_error(both.get()) >
            graft_result_log_evidence_error(earlier.get()));

  ASSERT_ENDS(sample(runs.joint, {earlier.get()}), GRAFT_INVALID_ARGUMENT, "likelihood");
  const size_t missing = 2;
  ASSERT_ENDS(sample(runs.joint, {earlier.get(), nullptr, &missing}), GRAFT_INVALID_ARGUMENT,
              "no data set 2 among 2");
  ASSERT_ENDS(sample(runs.joint, runs.from(sample(replicated(line(), 1)))), GRAFT_INVALID_ARGUMENT,
              "the earlier result has 1 replicates");
  const Run later = replicated(line(), 1);
  graft_sampler_options second = *later.options;
  second.values.replicate = 1;
  const std::vector<double> all = both.values();
  ck_assert(sample(runs.joint, second, runs.from(earlier)).values() ==
            std::vector(all.begin() + 3 * samples, all.end()));
  ASSERT_ENDS(sample(runs.joint, second, runs.from(sample(later))), GRAFT_INVALID_ARGUMENT,
              "expected 2 or more");
  ASSERT_ENDS(sample(runs.joint, runs.from(sample(later, second))), GRAFT_INVALID_ARGUMENT,
              "numbered from 1");
  graft_sampler_options without_data = *runs.first.options;
  without_data.values.is_prior_only = true;
  ASSERT_ENDS(sample(runs.joint, runs.from(sample(runs.first, without_data))),
              GRAFT_INVALID_ARGUMENT, "prior_only");
  ASSERT_OK(graft_sampler_options_set_max_stages(runs.first.options.get(), 1));
  ASSERT_ENDS(sample(runs.joint, runs.from(sample(runs.first))), GRAFT_NOT_CONVERGED,
              "it starts from the earlier result, which had not converged");
}
END_TEST

START_TEST(every_rank_gets_the_result_and_any_can_stop) {
  const TwoRuns runs;
  const auto all = on_ranks(3, [&](const auto &rank) {
    graft_sampler_options options = *runs.joint.options;
    options.ranks = rank;
    const Sampled earlier = sample(runs.first, options);
    Sampled both = sample(runs.joint, options, runs.from(earlier));
    Watcher stopper{{}, rank->rank() == 2 ? 1 : SIZE_MAX};
    check(graft_sampler_options_set_progress(&options, Watcher::note, &stopper));
    return std::pair{std::move(both), sample(runs.first, options)};
  });
  const auto chi_squared = [](const Sampled &found) {
    graft_fit_summary fit{};
    check(graft_result_fit(found.get(), 1, &fit));
    return fit.chi_squared_per_datum;
  };
  const Sampled &roots = all[0].first;
  assert_correct(roots.posterior(), closed_form(stack(line(), runs.later)), samples);
  for (const auto &[both, stopped] : all) {
    ASSERT_ENDS(both, GRAFT_SUCCESS, "");
    ck_assert(both.values() == roots.values() && chi_squared(both) == chi_squared(roots));
    ck_assert(graft_result_r_hat(both.get()) == graft_result_r_hat(roots.get()));
    ASSERT_ENDS(stopped, GRAFT_INCOMPLETE, "after 1 of 2");
    ck_assert_uint_eq(graft_result_size(stopped.get()), samples);
  }
}
END_TEST

START_TEST(bad_arguments_are_named) {
  const Run run = replicated(line(), 1);
  const Sampled found = sample(run);
  graft_result *made = found.result.get();
  ASSERT_REFUSED(graft_sample(&made, nullptr, run.prior.get(), nullptr), GRAFT_INVALID_ARGUMENT,
                 "model is NULL");
  ck_assert_ptr_null(made);
  ASSERT_REFUSED(graft_sample(&made, run.model.get(), allocate(graft_prior_alloc).get(), nullptr),
                 GRAFT_SHAPE_MISMATCH, "the prior has 0 parameters");
  ASSERT_REFUSED(graft_sampler_options_set_replicates(run.options.get(), 0), GRAFT_INVALID_ARGUMENT,
                 "1 to 1000");
  ASSERT_REFUSED(graft_result_samples(found.get(), Padded(2, 3), nullptr), GRAFT_SHAPE_MISMATCH,
                 "1024 x 3");
  graft_parameter_summary summary{};
  ASSERT_REFUSED(graft_result_parameter(found.get(), 3, &summary), GRAFT_INVALID_ARGUMENT,
                 "no parameter 3");
  ASSERT_REFUSED(graft_result_test(nullptr), GRAFT_INVALID_ARGUMENT, "result is NULL");
  ck_assert(std::isnan(graft_result_log_evidence(nullptr)) && graft_result_size(nullptr) == 0);
  ck_assert(std::isnan(graft_result_r_hat(found.get())) &&
            std::isnan(graft_result_stage(found.get(), 1, 0, GRAFT_STAGE_BETA)));

  const Padded two(2, 1, {1, 0});
  ASSERT_REFUSED(graft_model_set_observed(run.model.get(), 0, two.vector(), nullptr),
                 GRAFT_INVALID_ARGUMENT, "is linear");
  const Run own = measured_twice(predict_twice);
  ASSERT_REFUSED(graft_model_set_observed(own.model.get(), 0, two.vector(), two.vector()),
                 GRAFT_INVALID_ARGUMENT, "sd is not positive in row 1");
  ASSERT_REFUSED(graft_model_set_observed(own.model.get(), 0, Padded(3, 1).vector(), nullptr),
                 GRAFT_SHAPE_MISMATCH, "expected 2");

  ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), 2000000000));
  ASSERT_OK(graft_sampler_options_set_replicates(run.options.get(), 1000));
  ASSERT_ENDS(sample(run), GRAFT_NO_MEMORY, "1000 x 2000000000 samples");
}
END_TEST

const Registration both({"one-call",
                         on_both,
                         {one_call_gives_the_closed_form, each_replicate_is_that_of_a_sampler,
                          a_model_of_ones_own_gets_its_fit,
                          replicates_that_disagree_have_not_converged,
                          progress_sees_every_stage_and_can_stop_the_run,
                          a_cascade_inherits_the_evidence_and_the_doubts,
                          every_rank_gets_the_result_and_any_can_stop, bad_arguments_are_named}});

} // namespace
