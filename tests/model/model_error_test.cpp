// The model error Cp, against the closed form at its anchor.
#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

constexpr size_t samples = 2048;

// Two correlated kernels, whose error is several times the noise.
struct Uncertain {
  LinearProblem problem = make_problem(14, {1, 1, 1}, 0.1);
  std::vector<Padded> kernels{{14, 3, Random(1).normals(42)}, {14, 3, Random(2).normals(42)}};
  Padded covariance{2, 2, {0.04, 0.015, 0.015, 0.02}};

  Handle<graft_model> model() const {
    const std::array<const gsl_matrix *, 2> list{kernels[0], kernels[1]};
    graft_model *made = nullptr;
    check(graft_model_alloc_linear_error(&made, problem.green, problem.data.vector(),
                                         problem.covariance, nullptr, list.data(), covariance));
    return Handle<graft_model>(made);
  }
};

START_TEST(a_model_error_follows_the_mean) {
  const Uncertain uncertain;
  for (const char *move : move_names()) {
    Run run(uncertain.problem, samples);
    run.model = uncertain.model();
    run.use(move);
    const Posterior found = run.finish(3);
    const Padded anchor(3, 1);
    ASSERT_OK(graft_sampler_test(run.sampler.get()));
    ASSERT_OK(graft_sampler_anchor(run.sampler.get(), 0, anchor.vector()));
    assert_correct(found,
                   closed_form(with_model_error(uncertain.problem, uncertain.kernels,
                                                uncertain.covariance, anchor.values())),
                   samples);
    for (size_t i = 0; i < 3; ++i)
      ASSERT_NEAR(anchor(i), found.mean[i], 0.2 * found.sd[i]);
  }
}
END_TEST

// A start that is far off must not cost the weights their worth.
START_TEST(a_model_error_may_start_or_stay_anywhere) {
  const Uncertain uncertain;
  for (const int hold : {0, 1}) {
    const Padded anchor(3, 1, {300, -200, 100});
    Run run(uncertain.problem, samples);
    run.model = uncertain.model();
    ASSERT_OK(graft_model_set_anchor(run.model.get(), 0, anchor.vector(), hold));
    const Posterior found = run.finish(3);
    ASSERT_OK(graft_sampler_test(run.sampler.get()));
    ASSERT_OK(graft_sampler_anchor(run.sampler.get(), 0, anchor.vector()));
    ASSERT_NEAR(anchor(0), hold != 0 ? 300 : found.mean[0], 0.2 * found.sd[0]);
    assert_correct(found,
                   closed_form(with_model_error(uncertain.problem, uncertain.kernels,
                                                uncertain.covariance, anchor.values())),
                   samples);
  }
}
END_TEST

// An error as large as the signal.
START_TEST(a_large_model_error_settles) {
  Uncertain uncertain;
  gsl_matrix_scale(uncertain.covariance, 40);
  Run run(uncertain.problem, samples);
  run.model = uncertain.model();
  const Posterior found = run.finish(3);
  ASSERT_OK(graft_sampler_test(run.sampler.get()));
  assert_correct(found,
                 closed_form(with_model_error(uncertain.problem, uncertain.kernels,
                                              uncertain.covariance, found.mean)),
                 samples / 4);
}
END_TEST

// With weak data the first stage reaches a large beta, under an error that is far too large. Its
// determinant is then part of the evidence, and only the weights' correction takes it out again.
START_TEST(earlier_model_errors_leave_no_trace_in_the_evidence) {
  Uncertain uncertain;
  gsl_matrix_scale(uncertain.problem.covariance, 1e4);
  const Padded anchor(3, 1, {3e4, -2e4, 1e4});
  Run run(uncertain.problem, samples);
  run.model = uncertain.model();
  ASSERT_OK(graft_model_set_anchor(run.model.get(), 0, anchor.vector(), 0));
  const double log_evidence = run.finish(3).log_evidence;
  ASSERT_OK(graft_sampler_anchor(run.sampler.get(), 0, anchor.vector()));
  ASSERT_NEAR(log_evidence,
              closed_form(with_model_error(uncertain.problem, uncertain.kernels,
                                           uncertain.covariance, anchor.values()))
                  .log_evidence,
              0.2);
}
END_TEST

const Registration group({"model-error",
                          on_both,
                          {a_model_error_follows_the_mean, a_model_error_may_start_or_stay_anywhere,
                           a_large_model_error_settles,
                           earlier_model_errors_leave_no_trace_in_the_evidence}});

} // namespace
