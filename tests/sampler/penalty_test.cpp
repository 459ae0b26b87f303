// Likelihoods that stand on a penalty outside a small region, and those that are flat.
#include "api/sampler/handles.hpp"
#include "support/thread_ranks.hpp"

#include <cfloat>

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

constexpr size_t n = 3, samples = 1024;

// A normalised Gaussian of sd 0.1 in the unit ball, and level + slope * radius outside it.
struct Ball {
  double level, slope;

  static double radius(const double *x) { return std::hypot(x[0], x[1], x[2]); }

  static double value(const gsl_vector *x, void *self) {
    const Ball &ball = *static_cast<Ball *>(self);
    const double r = radius(x->data);
    return r < 1 ? -50 * r * r - n * std::log(0.1 * std::sqrt(2 * M_PI))
                 : ball.level + ball.slope * r;
  }

  static int gradient(void *self, const graft_batch *batch, double *result) {
    for (size_t k = 0; k < n * batch->samples; ++k) {
      const double r = radius(batch->x + k / n * n);
      result[k] = batch->x[k] * (r < 1 ? -100 : static_cast<Ball *>(self)->slope / r);
    }
    return 0;
  }

  Handle<graft_model> model() {
    graft_model_interface functions{};
    functions.version = GRAFT_INTERFACE_VERSION;
    functions.sample_log_likelihood = value;
    functions.gradient = gradient;
    return allocate(graft_model_alloc, &functions, static_cast<void *>(this), n, size_t{0});
  }
};

// The prior is uniform on a cube, from -reach to reach.
Run run_of(const std::vector<const graft_model *> &parts, double reach, const char *move = "pcn") {
  Run run;
  run.model = allocate(graft_model_alloc_joint, n);
  for (const graft_model *part : parts)
    check(graft_model_add(run.model.get(), part, nullptr));
  check(graft_prior_add_uniform(run.prior.get(), n, -reach, reach));
  check(graft_sampler_options_set_samples(run.options.get(), samples));
  run.use(move);
  return run;
}

Posterior exact(double reach) {
  return {{0, 0, 0}, {0.1, 0.1, 0.1}, -std::log(std::pow(2 * reach, n))};
}

// Of the log evidence, as the weights predict it.
double stated_error(const Run &run) {
  double variance = 0;
  for (const graft::Stage &stage : run.sampler->sampler->progress().stages)
    variance += 1 / stage.effective_samples - 1.0 / samples;
  return std::sqrt(variance);
}

START_TEST(a_flat_penalty_of_any_size_gives_the_posterior) {
  for (const double level : {-1e3, -1e10, -1e300, -DBL_MAX, -HUGE_VAL, std::nan("")})
    for (const double reach : {0.9, 5.0}) {
      Ball ball{level, 0};
      run_of({ball.model().get()}, reach).assert_gives(exact(reach));
    }
}
END_TEST

START_TEST(every_move_leaves_flat_and_sloped_penalties) {
  for (const char *move : {"pcn", "hmc", "metropolis"})
    for (auto [ball, reach] : {std::pair{Ball{-1e30, 0}, 5.0},
                               {{0, -1e300}, 100.0},
                               {{0, -DBL_MAX / 180}, 100.0},
                               {{-1e10, -1}, 100.0}})
      run_of({ball.model().get()}, reach, move).assert_gives(exact(reach));
}
END_TEST

// No first sample lies in the ball, and the slope carries them all to the corners.
START_TEST(a_slope_that_leads_away_does_not_hide_the_allowed_region) {
  for (Ball ball : {Ball{-1e10, 1},
                    {-1e8, 0.5},
                    {-1e12, 3},
                    {-1e6, 1},
                    {-1e6, 3e3},
                    {-1e4, 10},
                    {-999, 0.01},
                    {-999, 2}})
    run_of({ball.model().get()}, 14).assert_gives(exact(14));
}
END_TEST

START_TEST(a_large_constant_is_no_penalty) {
  const auto lowered = [](const gsl_vector *x, void *constant) {
    Ball ball{-HUGE_VAL, 0};
    return Ball::value(x, &ball) + *static_cast<double *>(constant);
  };
  for (double constant : {-1e3, -1e6, -1e9}) {
    const Handle<graft_model> model =
        allocate(graft_model_alloc_function, +lowered, static_cast<void *>(&constant), n);
    Posterior posterior = exact(0.55);
    posterior.log_evidence += constant;
    run_of({model.get()}, 0.55).assert_gives(posterior);
  }
}
END_TEST

// The first has to search, and the second to raise its floor by steps.
START_TEST(the_stated_error_covers_the_truth) {
  constexpr int seeds = 16;
  for (auto [ball, reach] : {std::pair{Ball{-1e10, 0}, 4.0}, {{-1e300, -1e300}, 60.0}}) {
    Run run = run_of({ball.model().get()}, reach);
    check(graft_sampler_options_set_max_steps(run.options.get(), 300));
    graft::Pair sums{};
    for (int seed = 1; seed <= seeds; ++seed) {
      check(graft_sampler_options_set_seed(run.options.get(), seed));
      const double miss = run.finish(n).log_evidence - exact(reach).log_evidence;
      ASSERT_OK(graft_sampler_test(run.sampler.get()));
      sums = sums + graft::Pair{miss / stated_error(run), std::pow(miss / stated_error(run), 2)};
    }
    ASSERT_NEAR(sums.first / seeds, 0, 0.9);
    ASSERT_NEAR(std::sqrt(sums.second / seeds), 1, 0.6);
  }
}
END_TEST

START_TEST(penalties_may_add_up_past_the_largest_double) {
  Ball ball{-DBL_MAX, 0};
  const double sd = 0.1 / M_SQRT2;
  run_of({ball.model().get(), ball.model().get()}, 5)
      .assert_gives(
          {{0, 0, 0}, {sd, sd, sd}, exact(5).log_evidence - n * std::log(0.2 * std::sqrt(M_PI))});
}
END_TEST

START_TEST(one_data_sets_penalty_shows_under_anothers_slope) {
  Ball ball{-1e10, 0};
  const Handle<graft_model> datum = // 0 = x[0] + noise of sd 100
      linear_model({{1, 1, {1}}, {1, 1, {0}}, {1, 1, {1e4}}, {}, {}});
  Posterior both = exact(12);
  both.log_evidence -= std::log(100 * std::sqrt(2 * M_PI));
  run_of({ball.model().get(), datum.get()}, 12).assert_gives(both);

  Run lost = run_of({ball.model().get(), datum.get()}, 1e4);
  check(graft_sampler_options_set_max_steps(lost.options.get(), 100));
  lost.finish(n);
  ASSERT_REFUSED(graft_sampler_test(lost.sampler.get()), GRAFT_NOT_CONVERGED, "what it missed");
}
END_TEST

START_TEST(a_cascade_searches_its_new_parameters) {
  Run first({{1, 1, {1}}, {1, 1, {0}}, {1, 1, {0.09}}, {}, {}}, samples);
  check(graft_prior_add_uniform(first.prior.get(), 1, -6, 6));
  first.finish(1);

  Ball ball{-1e300, 0};
  Run run = run_of({first.model.get(), ball.model().get()}, 6);
  run.cascade = first.hand_on(nullptr, 1);
  Posterior both = exact(6);
  both.sd[0] = 0.03 / std::sqrt(0.1);
  both.log_evidence -= std::log(0.2 * M_PI) / 2;
  run.assert_gives(both);
}
END_TEST

START_TEST(ranks_search_and_climb_together) {
  for (auto [ball, reach] : {std::pair{Ball{-DBL_MAX, 0}, 5.0}, {{-1e10, -1}, 100.0}}) {
    const Run run = run_of({ball.model().get()}, reach);
    for (const double log_evidence : on_ranks(3, [&](const auto &rank) {
           graft_sampler_options options = *run.options;
           options.ranks = rank;
           const Handle<graft_sampler> sampler =
               allocate(graft_sampler_alloc, run.model.get(), run.prior.get(), &options);
           while (graft_sampler_done(sampler.get()) == 0)
             check(graft_sampler_iterate(sampler.get()));
           check(graft_sampler_test(sampler.get()));
           return sampler->sampler->progress().log_evidence;
         }))
      ASSERT_NEAR(log_evidence, exact(reach).log_evidence, 0.7);
  }
}
END_TEST

START_TEST(a_run_that_finds_nothing_better_says_so) {
  for (const double level : {0.0, -1e10, -DBL_MAX}) {
    Ball ball{level, 0};
    Run run = run_of({ball.model().get()}, 1e4);
    run.finish(n);
    ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED,
                   "the same likelihood");
  }
}
END_TEST

// The level holds as much of the evidence as the ball does.
START_TEST(a_level_that_matters_is_not_passed_over) {
  Ball ball{exact(20).log_evidence, 0};
  Run run = run_of({ball.model().get()}, 20);
  run.finish(n);
  ASSERT_REFUSED(graft_sampler_test(run.sampler.get()), GRAFT_NOT_CONVERGED, "negligible");
}
END_TEST

START_TEST(the_prior_alone_needs_no_likelihood) {
  Ball ball{NAN, 0};
  Run run = run_of({ball.model().get()}, 1e4);
  check(graft_sampler_options_set_prior_only(run.options.get(), 1));
  const double sd = 1e4 / std::sqrt(3.0);
  run.assert_gives({{0, 0, 0}, {sd, sd, sd}, 0});
  ck_assert(graft_sampler_stage(run.sampler.get(), 0, GRAFT_STAGE_EVALUATIONS) == 0);
}
END_TEST

// 2 = x + noise under a half-normal prior: the posterior is N(1, 1/2), cut at 0.
START_TEST(the_largest_double_is_a_bound_like_infinity) {
  const double mass = (1 + std::erf(1)) / 2;
  const double shift = std::exp(-1) / (2 * std::sqrt(M_PI) * mass);
  for (const char *move : move_names()) {
    Run run({{1, 1, {1}}, {1, 1, {2}}, {1, 1, {1}}, {}, {}}, samples);
    check(graft_prior_add_truncated_normal(run.prior.get(), 1, 0, 1, 0, DBL_MAX));
    run.use(move);
    run.assert_gives({{1 + shift},
                      {std::sqrt(0.5 - shift * (1 + shift))},
                      std::log(mass / std::sqrt(M_PI)) - 1});
  }
}
END_TEST

const Registration group(
    {"penalties",
     on_both,
     {a_flat_penalty_of_any_size_gives_the_posterior, every_move_leaves_flat_and_sloped_penalties,
      a_slope_that_leads_away_does_not_hide_the_allowed_region, a_large_constant_is_no_penalty,
      the_stated_error_covers_the_truth, penalties_may_add_up_past_the_largest_double,
      one_data_sets_penalty_shows_under_anothers_slope, a_cascade_searches_its_new_parameters,
      ranks_search_and_climb_together, a_run_that_finds_nothing_better_says_so,
      a_level_that_matters_is_not_passed_over, the_prior_alone_needs_no_likelihood,
      the_largest_double_is_a_bound_like_infinity}});

} // namespace
