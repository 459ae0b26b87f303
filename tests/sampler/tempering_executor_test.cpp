// The sampler on models that the C API does not offer.
#include "sampler/toy_models.hpp"

using namespace graft;
using namespace test;

namespace {

constexpr size_t samples = 2049;
constexpr std::array general_moves{"metropolis", "pcn", "hmc"};
const Prior square(2, Marginal::uniform(-1, 1));

std::unique_ptr<Sampler> bell_sampler(Fault fault, const std::string &move) {
  return toy_sampler(Bell{fault}, square, options_with(samples, move));
}

test::Posterior exact_bell() {
  return {{0, 0}, {Bell::sigma, Bell::sigma}, std::log(2 * M_PI * Bell::sigma * Bell::sigma / 4)};
}

std::string verdict(const Finished &state) {
  return message_from(
      [&] { require_converged(state.progress, options_with(state.log_likelihood.size())); });
}

// Each stage adds a variance of about 1 / samples to the log evidence.
void assert_right_and_converged(const Finished &state, const test::Posterior &exact) {
  const size_t size = state.log_likelihood.size();
  const auto stages = static_cast<double>(state.progress.stages.size());
  assert_correct(describe(state), exact, size);
  ASSERT_NEAR(state.progress.log_evidence, exact.log_evidence,
              5 * std::sqrt(stages / static_cast<double>(size)));
  ck_assert_msg(verdict(state).empty(), "%s", verdict(state).c_str());
}

START_TEST(auto_takes_the_best_move_that_the_model_allows) {
  const auto move = [](bool offers_gradient, const std::string &wanted) {
    return toy_sampler(Bell{}, square, options_with(9, wanted), offers_gradient)->progress().move;
  };
  ck_assert(move(false, "auto") == "pcn" && move(true, "auto") == "hmc");
  ASSERT_CONTAINS(message_from([&] { move(false, "hmc"); }), "needs a model with a gradient");
  ASSERT_CONTAINS(message_from([&] { move(true, "gibbs"); }), "needs a linear model");
}
END_TEST

START_TEST(two_modes_keep_their_weights) {
  const double sd = std::sqrt(0.25 * 0.1 * 0.1 + 0.75 * 0.15 * 0.15 + 36 * 0.25 * 0.75);
  const test::Posterior exact{{1.5, 1.5, 1.5}, {sd, sd, sd}, -3 * std::log(20.0)};
  for (const bool offers_gradient : {false, true}) {
    const Finished state = finish(*toy_sampler(TwoModes{}, Prior(3, Marginal::uniform(-10, 10)),
                                               options_with(samples), offers_gradient));
    assert_right_and_converged(state, exact);
    std::vector<double> right;
    std::copy_if(state.samples.begin(), state.samples.end(), std::back_inserter(right),
                 [](double x) { return x > 0; });
    ASSERT_NEAR(gsl_stats_sd(right.data(), 1, right.size()), 0.15,
                5 * 0.15 / std::sqrt(2.0 * static_cast<double>(right.size())));
  }
}
END_TEST

// The second parameter's tail is so heavy that its sd is judged after straightening.
START_TEST(a_banana_is_followed) {
  const Prior prior{Marginal::uniform(-6, 6), Marginal::uniform(-3, 40)};
  for (const bool offers_gradient : {false, true}) {
    Finished state = finish(*toy_sampler(Banana{}, prior, options_with(samples), offers_gradient));
    for (size_t j = 0; j < samples; ++j)
      state.samples[samples + j] -= state.samples[j] * state.samples[j];
    assert_right_and_converged(state, {{0, 0}, {1, Banana::sd}, -std::log(12.0 * 43)});
  }
}
END_TEST

START_TEST(one_nan_is_rejected_and_counted) {
  for (const std::string move : general_moves) {
    const Finished state = finish(*bell_sampler(Fault::one_nan, move));
    assert_right_and_converged(state, exact_bell());
    ck_assert(state.progress.stages[0].non_finite == 1 && state.progress.stages[1].non_finite == 0);
  }
}
END_TEST

START_TEST(all_nan_is_an_error) {
  ASSERT_CONTAINS(message_from([] { bell_sampler(Fault::all_nan, "pcn")->iterate(); }),
                  "NaN or infinite at all 2049 samples");
}
END_TEST

START_TEST(half_the_prior_may_be_ruled_out) {
  test::Posterior exact = exact_bell();
  exact.mean[0] = Bell::sigma * std::sqrt(2 / M_PI);
  exact.sd[0] = Bell::sigma * std::sqrt(1 - 2 / M_PI);
  exact.log_evidence -= M_LN2;
  for (const std::string move : general_moves)
    assert_right_and_converged(finish(*bell_sampler(Fault::half_ruled_out, move)), exact);
}
END_TEST

START_TEST(a_few_survivors_are_not_trusted) {
  SamplerOptions options = options_with(samples);
  options.max_steps = 5;
  const auto sampler = toy_sampler(Bell{Fault::nearly_all_ruled_out}, square, options);
  ASSERT_CONTAINS(verdict(finish(*sampler)), "raise samples");
}
END_TEST

// A low hill with a spike on it, which holds nearly all the mass but no draw from the prior. Moves
// find it only after the weights have been taken.
struct Spike : Bell {
  GRAFT_HOST_DEVICE static double value(ConstMatrix x, size_t j) {
    const double square = x(0, j) * x(0, j) + x(1, j) * x(1, j);
    return square < 1e-4 ? 40 : -square;
  }
};

START_TEST(a_region_that_the_weights_missed_is_reported) {
  SamplerOptions options = options_with(1000, "pcn");
  options.steps = 3000;
  ASSERT_CONTAINS(verdict(finish(*toy_sampler(Spike{}, square, options))), "had missed part");
}
END_TEST

const Registration group({"tempering",
                          on_this_executor,
                          {auto_takes_the_best_move_that_the_model_allows,
                           two_modes_keep_their_weights, a_banana_is_followed,
                           one_nan_is_rejected_and_counted, all_nan_is_an_error,
                           half_the_prior_may_be_ruled_out, a_few_survivors_are_not_trusted,
                           a_region_that_the_weights_missed_is_reported}});

} // namespace
