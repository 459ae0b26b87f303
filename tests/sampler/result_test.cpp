// <graft/result.h>: a whole run in one call.
#include "api/sampler/handles.hpp"
#include "support/thread_ranks.hpp"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

constexpr size_t samples = 1024;

struct Sampled {
  graft_status status;
  std::string message;
  Handle<graft_result> result;

  const graft_result *get() const { return result.get(); }

  std::vector<double> values() const {
    Padded all(graft_result_size(get()), graft_result_parameters(get()));
    check(graft_result_samples(get(), all, nullptr));
    return all.values();
  }

  Posterior posterior() const {
    return describe(values(), graft_result_parameters(get()), graft_result_log_evidence(get()));
  }
};

struct CascadeStart {
  const graft_result *earlier = nullptr;
  const size_t *parameters = nullptr, *datasets = nullptr;
};

Sampled sample(const Run &run, const graft_sampler_options &options, CascadeStart start = {}) {
  graft_result *result = nullptr;
  const graft_status status =
      start.earlier == nullptr
          ? graft_sample(&result, run.model.get(), run.prior.get(), &options)
          : graft_sample_cascade(&result, run.model.get(), run.prior.get(), &options, start.earlier,
                                 start.parameters, start.datasets);
  return {status, graft_last_error(), Handle<graft_result>(result)};
}

Sampled sample(const Run &run, CascadeStart start = {}) { return sample(run, *run.options, start); }

#define ASSERT_ENDS(sampled, expected, part)                                                       \
  do {                                                                                             \
    const Sampled &ended = (sampled);                                                              \
    ck_assert_msg(ended.status == (expected), "%s", ended.message.c_str());                        \
    ASSERT_CONTAINS(ended.message, part);                                                          \
  } while (false)

Run replicated(const LinearProblem &problem, size_t replicates) {
  Run run(problem, samples);
  check(graft_sampler_options_set_replicates(run.options.get(), replicates));
  return run;
}

const LinearProblem &line() {
  static const LinearProblem problem = make_problem(12, {1, 2, 0.5}, 0.3);
  return problem;
}

Run of_function(double (*log_likelihood)(const gsl_vector *, void *), void *data = nullptr) {
  Run run;
  run.model = allocate(graft_model_alloc_function, log_likelihood, data, size_t{1});
  check(graft_prior_add_normal(run.prior.get(), 1, 0, 1));
  check(graft_sampler_options_set_samples(run.options.get(), samples));
  return run;
}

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

// The new data set comes first in the joint model.
struct TwoRuns {
  LinearProblem later = make_problem(5, {1, 2, 0.5}, 0.4);
  Run first = replicated(line(), 2);
  Run joint = replicated(line(), 2);
  size_t place_of_first = 1;

  TwoRuns() {
    joint.model = allocate(graft_model_alloc_joint, size_t{3});
    check(graft_model_add(joint.model.get(), linear_model(later).get(), nullptr));
    check(graft_model_add(joint.model.get(), first.model.get(), nullptr));
  }

  CascadeStart from(const Sampled &earlier) const {
    return {earlier.get(), nullptr, &place_of_first};
  }
};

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

START_TEST(a_cascade_refuses_another_prior) {
  TwoRuns runs;
  const auto prior_with = [](double correlation, double high) {
    Handle<graft_prior> prior = allocate(graft_prior_alloc);
    check(graft_prior_add_multivariate_normal(prior.get(), Padded(2, 1, {1, 2}).vector(),
                                              Padded(2, 2, {1, correlation, correlation, 4}),
                                              nullptr, nullptr));
    check(graft_prior_add_truncated_normal(prior.get(), 1, 0.5, 0.5, -HUGE_VAL, high));
    return prior;
  };
  runs.first.prior = prior_with(0.5, 9);
  const Sampled earlier = sample(runs.first);
  const auto going_on_with = [&](Handle<graft_prior> prior) {
    runs.joint.prior = std::move(prior);
    return sample(runs.joint, runs.from(earlier));
  };
  ASSERT_ENDS(going_on_with(prior_with(0.5, 9)), GRAFT_SUCCESS, "");
  ASSERT_ENDS(going_on_with(prior_with(-0.5, 9)), GRAFT_INVALID_ARGUMENT, "prior of parameter 0");
  ASSERT_ENDS(going_on_with(prior_with(0.5, HUGE_VAL)), GRAFT_INVALID_ARGUMENT,
              "prior of parameter 2");
}
END_TEST

// Each pair agrees in every variance and, to 1e-4, in the sum of every row of the precision.
START_TEST(a_cascade_refuses_another_covariance) {
  const auto run_with = [](const std::vector<double> &covariance, size_t datasets) {
    const LinearProblem problem = make_problem(12, {1, 1, 1, 1}, 0.3);
    Run run = replicated(problem, 1);
    run.model = allocate(graft_model_alloc_joint, size_t{4});
    for (size_t k = 0; k < datasets; ++k)
      check(graft_model_add(run.model.get(), linear_model(problem).get(), nullptr));
    run.prior = allocate(graft_prior_alloc);
    check(graft_prior_add_multivariate_normal(run.prior.get(), Padded(4, 1, {0, 0, 0, 0}).vector(),
                                              Padded(4, 4, covariance), nullptr, nullptr));
    return run;
  };
  const auto common_mode = [](double variance) {
    std::vector<double> covariance(16, variance);
    for (size_t i = 0; i < 4; ++i)
      covariance[5 * i] += 1;
    return covariance;
  };
  const std::vector<double> blocked{1, .8, 0, 0, .8, 1, 0, 0, 0, 0, 1, .8, 0, 0, .8, 1};
  const std::vector<double> interleaved{1, 0, .8, 0, 0, 1, 0, .8, .8, 0, 1, 0, 0, .8, 0, 1};
  for (const auto &[then, now] :
       {std::pair{blocked, interleaved}, {common_mode(1e5), common_mode(1e7)}}) {
    const Sampled earlier = sample(run_with(then, 1));
    ASSERT_ENDS(sample(run_with(then, 2), {earlier.get()}), GRAFT_SUCCESS, "");
    ASSERT_ENDS(sample(run_with(now, 2), {earlier.get()}), GRAFT_INVALID_ARGUMENT,
                "another prior of parameter 0");
  }
}
END_TEST

// One measurement, and a normal prior that the model supplies and may cut.
struct Measurement {
  double datum = 0.5, prior_sd = 2, cut = HUGE_VAL;
  double lowest = -HUGE_VAL; // below which the likelihood is zero
  size_t predictions = 1;

  static const Measurement &of(void *self) { return *static_cast<const Measurement *>(self); }

  Run run(size_t datasets = 1) {
    graft_model_interface functions{};
    functions.version = GRAFT_INTERFACE_VERSION;
    functions.sample_log_likelihood = [](const gsl_vector *x, void *self) {
      return x->data[0] < of(self).lowest ? -HUGE_VAL
                                          : -std::pow((x->data[0] - of(self).datum) / 0.1, 2) / 2;
    };
    functions.predict = [](void *self, const graft_batch *batch, double *result) {
      for (size_t k = 0; k < batch->samples * of(self).predictions; ++k)
        result[k] = batch->x[k / of(self).predictions];
      return 0;
    };
    const Handle<graft_model> again =
        allocate(graft_model_alloc, &functions, this, size_t{1}, predictions);
    functions.draw_prior = [](void *self, const gsl_rng *r, gsl_vector *x, char * /*message*/) {
      do
        x->data[0] = gsl_ran_gaussian(r, of(self).prior_sd);
      while (x->data[0] > of(self).cut);
      return 0;
    };
    functions.log_prior = [](void *self, const graft_batch *batch, double *result) {
      for (size_t j = 0; j < batch->samples; ++j)
        result[j] = batch->x[j] > of(self).cut ? -HUGE_VAL
                                               : -std::pow(batch->x[j] / of(self).prior_sd, 2) / 2;
      return 0;
    };
    Run run;
    run.model = allocate(graft_model_alloc_joint, size_t{1});
    check(graft_model_add(
        run.model.get(),
        allocate(graft_model_alloc, &functions, this, size_t{1}, predictions).get(), nullptr));
    if (datasets == 2)
      check(graft_model_add(run.model.get(), again.get(), nullptr));
    check(graft_prior_add_from_model(run.prior.get(), 1, -HUGE_VAL, HUGE_VAL));
    check(graft_sampler_options_set_samples(run.options.get(), samples));
    return run;
  }
};

// None of these changes shows in the density near the posterior, but each changes the evidence.
START_TEST(a_cascade_notices_a_slight_change_in_a_models_prior) {
  Measurement first{0.5, 2, 4};
  const Sampled earlier = sample(first.run());
  ASSERT_ENDS(sample(first.run(2), {earlier.get()}), GRAFT_SUCCESS, "");
  for (Measurement other : {Measurement{0.5, 2.1, 4}, {0.5, 2, 3}, {0.5, 2, HUGE_VAL}})
    ASSERT_ENDS(sample(other.run(2), {earlier.get()}), GRAFT_INVALID_ARGUMENT,
                "the model draws parameter 0 from another prior");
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

START_TEST(ranks_must_have_the_same_problem) {
  LinearProblem wider = line();
  wider.prior_sd[1] *= 1.01;
  LinearProblem shifted = line();
  shifted.data(4) += 0.01;
  for (const auto &[problem, message] : {std::pair{&wider, "another prior of parameter 1"},
                                         {&shifted, "a linear data set is not the same"}}) {
    const std::array runs{replicated(line(), 1), replicated(*problem, 1)};
    for (const Sampled &found : on_ranks(2, [&](const auto &rank) {
           graft_sampler_options options = *runs[0].options;
           options.ranks = rank;
           return sample(runs.at(rank->rank()), options);
         }))
      ASSERT_ENDS(found, GRAFT_INVALID_ARGUMENT, message);
  }
}
END_TEST

void assert_refused_on_ranks(const std::array<Run, 2> &runs, const char *message) {
  for (const auto &[whole, by_stages] : on_ranks(2, [&](const auto &rank) {
         const Run &run = runs.at(rank->rank());
         graft_sampler_options options = *run.options;
         options.ranks = rank;
         graft_sampler *sampler = nullptr;
         graft_status status =
             graft_sampler_alloc(&sampler, run.model.get(), run.prior.get(), &options);
         while (status == GRAFT_SUCCESS && graft_sampler_done(sampler) == 0)
           status = graft_sampler_iterate(sampler);
         graft_sampler_free(sampler);
         return std::pair{sample(run, options), status};
       })) {
    ASSERT_ENDS(whole, GRAFT_INVALID_ARGUMENT, message);
    ck_assert_int_eq(by_stages, GRAFT_INVALID_ARGUMENT);
  }
}

START_TEST(ranks_must_have_the_same_models) {
  const char *differs = "data set 0, counting from 0, is not the same as on rank 0";
  const auto refuses = [](Measurement a, Measurement b, const char *message) {
    assert_refused_on_ranks({a.run(), b.run()}, message);
  };
  refuses({}, {0.52}, differs);
  refuses({}, {0.5, 2, 3}, "another prior of parameter 0");
  refuses({}, {0.5, 2, HUGE_VAL, -HUGE_VAL, 3}, "the number of predictions");
  // Most of the prior is ruled out, so only the posterior's samples show this.
  refuses({3.5, 2, HUGE_VAL, 3}, {3.52, 2, HUGE_VAL, 3}, differs);

  const auto with_correlations = [](double of_prior, double of_noise) {
    Run run;
    const Padded zeros(2, 1, {0, 0});
    run.model = allocate(graft_model_alloc_linear,
                         static_cast<gsl_matrix *>(Padded(2, 2, {1, 0, 0, 1})), zeros.vector(),
                         static_cast<gsl_matrix *>(Padded(2, 2, {1, of_noise, of_noise, 1})));
    check(graft_prior_add_multivariate_normal(run.prior.get(), zeros.vector(),
                                              Padded(2, 2, {1, of_prior, of_prior, 1}), nullptr,
                                              nullptr));
    return run;
  };
  assert_refused_on_ranks({with_correlations(0.5, 0), with_correlations(-0.5, 0)},
                          "another prior of parameter 0");
  assert_refused_on_ranks({with_correlations(0, 0.5), with_correlations(0, -0.5)}, differs);
}
END_TEST

START_TEST(ranks_must_have_the_same_start) {
  const TwoRuns runs;
  const Sampled converged = sample(runs.first);
  check(graft_sampler_options_set_max_stages(runs.first.options.get(), 1));
  const Sampled leapt = sample(runs.first);
  for (const Sampled &found : on_ranks(2, [&](const auto &rank) {
         graft_sampler_options options = *runs.joint.options;
         options.ranks = rank;
         return sample(runs.joint, options, runs.from(rank->is_root() ? converged : leapt));
       }))
    ASSERT_ENDS(found, GRAFT_INVALID_ARGUMENT, "the earlier result is not the same");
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

const Registration both(
    {"one-call",
     on_both,
     {one_call_gives_the_closed_form, each_replicate_is_that_of_a_sampler,
      a_model_of_ones_own_gets_its_fit, replicates_that_disagree_have_not_converged,
      progress_sees_every_stage_and_can_stop_the_run,
      a_cascade_inherits_the_evidence_and_the_doubts, a_cascade_refuses_another_prior,
      a_cascade_refuses_another_covariance, a_cascade_notices_a_slight_change_in_a_models_prior,
      every_rank_gets_the_result_and_any_can_stop, ranks_must_have_the_same_problem,
      ranks_must_have_the_same_models, ranks_must_have_the_same_start, bad_arguments_are_named}});

} // namespace
