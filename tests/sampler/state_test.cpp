// A run that is exported and restored at every pause must not differ from an unbroken one.
#include "api/sampler/handles.hpp"
#include "support/thread_ranks.hpp"

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::SamplerState;

namespace {

bool has_same_bits(const SamplerState &a, const SamplerState &b) {
  const auto record = [](const graft::Stage &s) {
    return std::tie(s.beta, s.effective_samples, s.steps, s.acceptance, s.correlation, s.drift,
                    s.non_finite, s.evaluations);
  };
  return a.rows == b.rows && a.adaptation == b.adaptation && a.anchors == b.anchors &&
         a.progress.log_evidence == b.progress.log_evidence &&
         std::equal(a.progress.stages.begin(), a.progress.stages.end(), b.progress.stages.begin(),
                    b.progress.stages.end(), [&](const auto &one, const auto &other) {
                      return record(one) == record(other);
                    });
}

// Each new sampler does a little, and hands on its state.
void assert_restores(const Run &run, size_t ranks) {
  for (const bool is_same : on_ranks(ranks, [&](const auto &rank) {
         graft_sampler_options options = *run.options;
         options.ranks = rank;
         const auto start = [&] {
           return allocate(graft_sampler_alloc, run.model.get(), run.prior.get(), &options);
         };
         const Handle<graft_sampler> unbroken = start();
         SamplerState state = unbroken->sampler->export_state();
         while (!unbroken->sampler->progress().is_done())
           unbroken->sampler->iterate();
         options.values.skips_first_likelihoods = true;
         for (size_t turn = 0; !state.progress.is_done(); ++turn) {
           const Handle<graft_sampler> fresh = start();
           fresh->sampler->restore(state);
           for (size_t pause = 0; pause <= turn % 4; ++pause)
             fresh->sampler->advance(1 + turn % 3);
           state = fresh->sampler->export_state();
         }
         return has_same_bits(state, unbroken->sampler->export_state());
       }))
    ck_assert(is_same);
}

constexpr size_t n = 3;

// With bounds, and room for a noise scale after the others.
Run run_of(Handle<graft_model> model, const char *move, size_t steps, size_t scales = 0) {
  Run run;
  run.model = allocate(graft_model_alloc_joint, n + scales);
  ASSERT_OK(graft_model_add(run.model.get(), model.get(), nullptr));
  ASSERT_OK(graft_prior_add_normal(run.prior.get(), 1, 1, 1));
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), n - 1, 0, 2));
  ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), 101));
  ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), steps));
  run.use(move);
  return run;
}

const LinearProblem &problem() {
  static const LinearProblem instance = make_problem(6, {1, 1, 1}, 0.7);
  return instance;
}

// Thirteen steps bring in the jumps of hmc, and have bursts of several steps.
START_TEST(every_move_goes_on_bit_for_bit) {
  for (const char *move : move_names()) {
    assert_restores(run_of(linear_model(problem()), move, 13), 1);
    assert_restores(run_of(linear_model(problem()), move, 0), 2);
  }
}
END_TEST

START_TEST(a_black_box_with_failures_goes_on_bit_for_bit) {
  const auto patchy = [](const gsl_vector *x, void * /*data*/) {
    return x->data[1] > 1.5 ? NAN : -10 * std::pow(x->data[0] - x->data[2], 2);
  };
  for (const char *move : {"pcn", "metropolis"})
    assert_restores(run_of(allocate(graft_model_alloc_function, +patchy, nullptr, n), move, 13), 2);
}
END_TEST

// The flat one is searched for. The sloped one starts the run again, and its floor then rises.
START_TEST(a_run_on_a_penalty_goes_on_bit_for_bit) {
  const auto walled = [](const gsl_vector *x, void *slope) {
    const double r = std::hypot(x->data[0] - 1, x->data[1] - 1, x->data[2] - 1);
    const double steepness = *static_cast<double *>(slope);
    return r < (steepness > 0 ? 0.03 : 0.3) ? -r : -1e10 - steepness * r;
  };
  for (double slope : {0.0, 1e4}) {
    Run run = run_of(allocate(graft_model_alloc_function, +walled, static_cast<void *>(&slope), n),
                     "pcn", 5);
    ASSERT_OK(graft_sampler_options_set_max_steps(run.options.get(), 100));
    assert_restores(run, 2);
    ck_assert(run.finish(n).log_evidence > -20);
  }
}
END_TEST

START_TEST(noise_scales_and_model_errors_go_on_bit_for_bit) {
  const Padded kernel(6, n, Random(1).normals(6 * n));
  const Padded spread(1, 1, {0.04});
  const gsl_matrix *kernels = kernel;
  Run run = run_of(
      allocate(graft_model_alloc_linear_error, static_cast<const gsl_matrix *>(problem().green),
               problem().data.vector(), static_cast<const gsl_matrix *>(problem().covariance),
               nullptr, &kernels, static_cast<const gsl_matrix *>(spread)),
      "gibbs", 13, 1);
  ASSERT_OK(graft_prior_add_log_uniform(run.prior.get(), 1, 0.5, 4));
  ASSERT_OK(graft_model_set_noise_scale(run.model.get(), 0, n));
  assert_restores(run, 2);
}
END_TEST

START_TEST(the_state_of_another_run_is_refused) {
  std::array runs{run_of(linear_model(problem()), "pcn", 0),
                  run_of(linear_model(problem()), "hmc", 0)};
  for (Run &run : runs)
    run.start();
  std::string message;
  try {
    runs[0].sampler->sampler->restore(runs[1].sampler->sampler->export_state());
  } catch (const graft::Error &error) {
    message = error.what();
  }
  ASSERT_CONTAINS(message, "another move");
}
END_TEST

const Registration
    group({"state",
           on_both,
           {every_move_goes_on_bit_for_bit, a_black_box_with_failures_goes_on_bit_for_bit,
            a_run_on_a_penalty_goes_on_bit_for_bit, noise_scales_and_model_errors_go_on_bit_for_bit,
            the_state_of_another_run_is_refused}});

} // namespace
