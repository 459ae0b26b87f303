// The sampler on models that the C API does not offer, and its state.
#include "closed_form.hpp"
#include "sampler/linear_model.hpp"
#include "sampler/tempering.hpp"

#include "executor.hpp"

using namespace graft;
using test::assert_correct;

namespace {

enum class Fault { none, one_nan, all_nan, half_ruled_out };

// exp(-|x|^2 / (2 sigma^2)) in two parameters, as a black box.
struct Bell final : Model {
  static constexpr double sigma = 0.1;

  Bell(Exec &exec, Fault fault) : exec(exec), fault(fault) {}

  void log_likelihood(ConstMatrix x, double *result) override {
    const Fault now = fault == Fault::one_nan && calls++ > 0 ? Fault::none : fault;
    exec.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      result[j] = -(x(0, j) * x(0, j) + x(1, j) * x(1, j)) / (2 * sigma * sigma);
      if (now == Fault::all_nan || (now == Fault::one_nan && j == 0))
        result[j] = not_a_number;
      if (now == Fault::half_ruled_out && x(0, j) < 0)
        result[j] = -infinity;
    });
  }

  Exec &exec;
  Fault fault;
  int calls = 0;
};

// Two ranks that hold the same samples: every sum doubles.
struct Mirror final : Communicator {
  size_t rank() const override { return 0; }
  size_t size() const override { return 2; }
  double max(double value) const override { return value; }
  void sum_in_place(double *values, size_t count) const override {
    std::for_each(values, values + count, [](double &value) { value *= 2; });
  }
};

constexpr size_t samples = 4099;
const Prior square(2, Marginal::uniform(-1, 1));

std::unique_ptr<Sampler> bell_sampler(
    Fault fault, size_t size = samples,
    const std::shared_ptr<const Communicator> &communicator = std::make_shared<SingleProcess>()) {
  SamplerOptions options;
  options.samples = size;
  const auto make = [&](Exec &exec) { return std::make_unique<Bell>(exec, fault); };
  return std::make_unique<Tempering<Exec>>(make, square, options, communicator);
}

// The same likelihood, with its Gaussian form.
std::unique_ptr<Sampler> linear_sampler() {
  const LeastSquares reduced{2, {1 / Bell::sigma, 0, 0, 1 / Bell::sigma, 0, 0}, 0};
  const auto make = [&](Exec &exec) { return std::make_unique<LinearModel<Exec>>(exec, reduced); };
  return std::make_unique<Tempering<Exec>>(make, square, SamplerOptions{},
                                           std::make_shared<SingleProcess>());
}

SamplerState finish(Sampler &sampler) {
  while (!sampler.progress().is_done())
    sampler.iterate();
  return sampler.export_state();
}

test::Posterior describe(const SamplerState &state) {
  const size_t size = state.log_likelihood.size();
  std::vector<double> rows(2 * size);
  for (size_t k = 0; k < rows.size(); ++k)
    rows[k] = state.samples[k % 2 * size + k / 2];
  return test::describe(rows, 2, state.progress.log_evidence);
}

test::Posterior exact_bell() {
  return {{0, 0}, {Bell::sigma, Bell::sigma}, std::log(2 * M_PI * Bell::sigma * Bell::sigma / 4)};
}

START_TEST(a_black_box_is_sampled) {
  assert_correct(describe(finish(*bell_sampler(Fault::none))), exact_bell(), samples);
}
END_TEST

START_TEST(one_nan_is_rejected_and_counted) {
  const SamplerState state = finish(*bell_sampler(Fault::one_nan));
  assert_correct(describe(state), exact_bell(), samples);
  ck_assert(state.progress.stages[0].non_finite == 1 && state.progress.stages[1].non_finite == 0);
}
END_TEST

START_TEST(all_nan_is_an_error) {
  std::string message;
  try {
    bell_sampler(Fault::all_nan)->iterate();
  } catch (const Error &error) {
    message = error.what();
  }
  ASSERT_CONTAINS(message, "NaN or infinite at all 4099 samples");
}
END_TEST

START_TEST(half_the_prior_may_be_ruled_out) {
  test::Posterior exact = exact_bell();
  exact.mean[0] = Bell::sigma * std::sqrt(2 / M_PI);
  exact.sd[0] = Bell::sigma * std::sqrt(1 - 2 / M_PI);
  exact.log_evidence -= M_LN2;
  const test::Posterior found = describe(finish(*bell_sampler(Fault::half_ruled_out)));
  assert_correct(found, exact, samples);
  ASSERT_NEAR(found.log_evidence, exact.log_evidence, 0.15);
}
END_TEST

START_TEST(a_restored_run_continues_bit_for_bit) {
  for (const bool linear : {false, true}) {
    const auto first = linear ? linear_sampler() : bell_sampler(Fault::none);
    const auto second = linear ? linear_sampler() : bell_sampler(Fault::none);
    first->iterate();
    first->iterate();
    ck_assert(!first->progress().is_done());
    second->restore(first->export_state());
    const SamplerState unbroken = finish(*first);
    const SamplerState resumed = finish(*second);
    ck_assert(resumed.samples == unbroken.samples && resumed.factor == unbroken.factor);
    ck_assert(resumed.progress.log_evidence == unbroken.progress.log_evidence);
  }
}
END_TEST

START_TEST(every_sum_passes_through_the_communicator) {
  const auto alone = bell_sampler(Fault::one_nan);
  const auto mirrored = bell_sampler(Fault::one_nan, 2 * samples, std::make_shared<Mirror>());
  alone->iterate();
  mirrored->iterate();
  const SamplerState a = alone->export_state();
  const SamplerState b = mirrored->export_state();
  const Stage &one = a.progress.stages[0];
  const Stage &two = b.progress.stages[0];
  ASSERT_NEAR(two.beta, one.beta, 1e-12);
  ASSERT_NEAR(two.effective_samples, 2 * one.effective_samples, 1e-6);
  ASSERT_NEAR(two.acceptance, one.acceptance, 1e-3);
  ASSERT_NEAR(b.progress.log_evidence, a.progress.log_evidence, 1e-12);
  ASSERT_NEAR(test::largest_difference(a.factor, b.factor), 0, 1e-6);
  ck_assert_uint_eq(two.non_finite, 2);
}
END_TEST

const test::Registration group({"tempering",
                                on_this_executor,
                                {a_black_box_is_sampled, one_nan_is_rejected_and_counted,
                                 all_nan_is_an_error, half_the_prior_may_be_ruled_out,
                                 a_restored_run_continues_bit_for_bit,
                                 every_sum_passes_through_the_communicator}});

} // namespace
