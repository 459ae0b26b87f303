// A cascade or a rank that holds another problem is refused.
#include "api/sampler/handles.hpp"
#include "model/same_score.hpp"
#include "support/thread_ranks.hpp"

#include <gsl/gsl_randist.h>

#include <atomic>

#include "sampler/one_call.hpp"

using namespace test;
using namespace test::one_call;

namespace {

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
  double constant = 0; // of the log likelihood
  gsl_rng *own_generator = nullptr;

  static const Measurement &of(void *self) { return *static_cast<const Measurement *>(self); }

  Run run(size_t datasets = 1) {
    graft_model_interface functions{};
    functions.version = GRAFT_INTERFACE_VERSION;
    functions.sample_log_likelihood = [](const gsl_vector *x, void *self) {
      return x->data[0] < of(self).lowest
                 ? -HUGE_VAL
                 : of(self).constant - std::pow((x->data[0] - of(self).datum) / 0.1, 2) / 2;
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
        x->data[0] = gsl_ran_gaussian(
            of(self).own_generator != nullptr ? of(self).own_generator : r, of(self).prior_sd);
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

// The support grows or shrinks by 4% of the prior.
START_TEST(a_cascade_notices_another_support_with_a_models_own_random_numbers) {
  const std::unique_ptr<gsl_rng, decltype(&gsl_rng_free)> generator(gsl_rng_alloc(gsl_rng_mt19937),
                                                                    gsl_rng_free);
  const auto cut_at = [&](double cut) {
    Measurement measurement{0.5, 2, cut};
    measurement.own_generator = generator.get();
    return measurement;
  };
  Measurement first = cut_at(2.7);
  const Sampled earlier = sample(first.run());
  for (int again = 0; again < 5; ++again)
    ASSERT_ENDS(sample(first.run(2), {earlier.get()}), GRAFT_SUCCESS, "");
  for (Measurement other : {cut_at(2.3), cut_at(3.3)})
    ASSERT_ENDS(sample(other.run(2), {earlier.get()}), GRAFT_INVALID_ARGUMENT,
                "the model draws parameter 0 from another prior");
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
  // Either rank may lack 5% of the posterior.
  refuses({3.5, 2, HUGE_VAL, 3}, {3.5, 2, HUGE_VAL, 3.33}, differs);
  refuses({3.5, 2, HUGE_VAL, 3.33}, {3.5, 2, HUGE_VAL, 3}, differs);
  refuses({0.5, 2, HUGE_VAL, -HUGE_VAL, 1, 1e7}, {0.52, 2, HUGE_VAL, -HUGE_VAL, 1, 1e7}, differs);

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

// A likelihood whose error changes from call to call.
struct Unsteady {
  double datum, error;
  unsigned long period; // of the calls that have the error
  std::atomic<unsigned long> calls{0};

  Run run() {
    Run run = of_function(
        [](const gsl_vector *x, void *data) {
          Unsteady &self = *static_cast<Unsteady *>(data);
          const bool errs = ++self.calls % self.period == 0;
          return -std::pow((x->data[0] - self.datum) / 0.2, 2) / 2 + (errs ? self.error : 0);
        },
        this);
    check(graft_sampler_options_set_samples(run.options.get(), 256));
    return run;
  }
};

START_TEST(an_unsteady_likelihood_is_compared_beyond_its_scatter) {
  Unsteady right{1, 1e-9, 3};
  Unsteady stale{1.1, 1e-9, 3};
  assert_refused_on_ranks({right.run(), stale.run()}, "is not the same as on rank 0");

  for (const double error : {-0.05, -HUGE_VAL, graft::not_a_number})
    for (unsigned long period = 5; period <= 9; period += 2)
      for (unsigned long offset = 0; offset < period; ++offset) {
        std::array<Unsteady, 2> models{{{1, error, period}, {1, error, period, {offset}}}};
        const std::array runs{models[0].run(), models[1].run()};
        for (const graft_status status : on_ranks(2, [&](const auto &rank) {
               const Run &run = runs.at(rank->rank());
               const graft_sampler_options options{run.options->values, rank};
               graft_sampler *sampler = nullptr;
               const graft_status started =
                   graft_sampler_alloc(&sampler, run.model.get(), run.prior.get(), &options);
               graft_sampler_free(sampler);
               return started;
             }))
          ck_assert_int_eq(status, GRAFT_SUCCESS);
      }
}
END_TEST

START_TEST(one_changed_score_counts_unless_the_model_is_random) {
  const auto is_changed = [](size_t changed, double noise) {
    const std::vector<double> then(256, -3.0);
    const auto score = [&](bool is_reversed) {
      std::vector<double> now(then.size(), is_reversed ? -3 + noise : -3);
      std::fill_n(now.begin(), changed, 5.0);
      return now;
    };
    return !graft::change_in_scores(graft::SingleProcess(), then, score).empty();
  };
  ck_assert(!is_changed(0, 0) && is_changed(1, 0) && is_changed(1, 1e-9));
  ck_assert(!is_changed(4, 0.1) && is_changed(5, 0.1));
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

const Registration both({"mismatches",
                         on_both,
                         {a_cascade_refuses_another_prior, a_cascade_refuses_another_covariance,
                          a_cascade_notices_a_slight_change_in_a_models_prior,
                          a_cascade_notices_another_support_with_a_models_own_random_numbers,
                          ranks_must_have_the_same_problem, ranks_must_have_the_same_models,
                          an_unsteady_likelihood_is_compared_beyond_its_scatter,
                          one_changed_score_counts_unless_the_model_is_random,
                          ranks_must_have_the_same_start}});

} // namespace
