// Models that come through the C interface. On a GPU these are host-only models.
#include <atomic>

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

constexpr size_t samples = 2048;

// x0 + x1 = 1 +- 0.3 and x1 = 0 +- 0.5, under the priors N(0, 1) and N(0, 2^2).
Posterior exact() {
  return closed_form(
      {{2, 2, {1, 1, 0, 1}}, {2, 1, {1, 0}}, {2, 2, {0.09, 0, 0, 0.25}}, {0, 0}, {1, 2}});
}

double log_density(const double *x) {
  return -(std::pow((x[0] + x[1] - 1) / 0.3, 2) + std::pow(x[1] / 0.5, 2)) / 2 -
         std::log(2 * M_PI * 0.15);
}

struct Record {
  std::atomic<size_t> evaluations{0};
  int releases = 0;
};

int log_likelihood(void *self, const graft_batch *batch, double *result) {
  static_cast<Record *>(self)->evaluations += batch->samples;
  for (size_t j = 0; j < batch->samples; ++j)
    result[j] = log_density(batch->x + j * batch->parameters);
  return 0;
}

int gradient(void *self, const graft_batch *batch, double *result) {
  static_cast<Record *>(self)->evaluations += batch->samples;
  for (size_t j = 0; j < batch->samples; ++j) {
    const double *x = batch->x + 2 * j;
    result[2 * j] = (1 - x[0] - x[1]) / 0.09;
    result[2 * j + 1] = result[2 * j] - x[1] / 0.25;
  }
  return 0;
}

graft_model_interface batch_functions() {
  graft_model_interface functions{};
  functions.version = GRAFT_INTERFACE_VERSION;
  functions.log_likelihood = log_likelihood;
  functions.release = [](void *self) { ++static_cast<Record *>(self)->releases; };
  return functions;
}

Run run_of(Handle<graft_model> model, bool with_prior = true) {
  Run run;
  run.model = std::move(model);
  check(graft_sampler_options_set_samples(run.options.get(), samples));
  check(graft_prior_add_normal(run.prior.get(), 1, 0, 1));
  if (with_prior)
    check(graft_prior_add_normal(run.prior.get(), 1, 0, 2));
  return run;
}

Run run_of(const graft_model_interface &functions, Record &record, bool with_prior = true) {
  return run_of(
      allocate(graft_model_alloc, &functions, static_cast<void *>(&record), size_t{2}, size_t{0}),
      with_prior);
}

Handle<graft_model> function_model(double (*f)(const gsl_vector *, void *), void *data = nullptr) {
  return allocate(graft_model_alloc_function, f, data, size_t{2});
}

double total(const Run &run, graft_stage_field field) {
  double sum = 0;
  for (size_t stage = 0; stage < graft_sampler_stages(run.sampler.get()); ++stage)
    sum += graft_sampler_stage(run.sampler.get(), stage, field);
  return sum;
}

START_TEST(a_one_sample_function_is_a_model) {
  Run run =
      run_of(function_model([](const gsl_vector *x, void *) { return log_density(x->data); }));
  run.assert_gives(exact());
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "pcn");
  ck_assert_str_eq(graft_sampler_device(run.sampler.get()), is_on_gpu() ? "gpu" : "cpu");
}
END_TEST

START_TEST(a_gradient_brings_hmc_and_every_call_is_counted) {
  Record record;
  graft_model_interface functions = batch_functions();
  functions.gradient = gradient;
  functions.thread_safe = 1;
  Run run = run_of(functions, record);
  run.assert_gives(exact());
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "hmc");
  ck_assert(total(run, GRAFT_STAGE_EVALUATIONS) * samples ==
            static_cast<double>(record.evaluations));
  run.model.reset();
  ck_assert_int_eq(record.releases, 0);
  run.sampler.reset();
  ck_assert_int_eq(record.releases, 1);
}
END_TEST

START_TEST(a_failed_evaluation_rejects_its_sample) {
  Run run = run_of(function_model(
      [](const gsl_vector *x, void *) { return gsl_vector_get(x, 0) < 0 ? NAN : 0.0; }));
  run.assert_gives({{std::sqrt(2 / M_PI), 0}, {std::sqrt(1 - 2 / M_PI), 2}, -M_LN2});
  ck_assert(total(run, GRAFT_STAGE_NON_FINITE) > samples / 3.0);
}
END_TEST

START_TEST(a_fatal_evaluation_ends_the_run_with_its_message) {
  Record record;
  graft_model_interface functions = batch_functions();
  functions.thread_safe = 1;
  functions.log_likelihood = [](void *self, const graft_batch *batch, double *result) {
    return static_cast<Record *>(self)->evaluations >= samples
               ? graft_fatal(batch->message, "the mesh is lost")
               : log_likelihood(self, batch, result);
  };
  Run run = run_of(functions, record);
  run.start();
  ASSERT_REFUSED(graft_sampler_iterate(run.sampler.get()), GRAFT_MODEL_FAILURE, "the mesh is lost");
  ck_assert_int_eq(graft_sampler_test(run.sampler.get()), GRAFT_INCOMPLETE);
}
END_TEST

START_TEST(a_model_never_sees_a_sample_out_of_bounds) {
  for (const char *move : {"pcn", "metropolis"}) {
    size_t outside = 0;
    Run run;
    run.model = function_model(
        [](const gsl_vector *x, void *count) {
          *static_cast<size_t *>(count) += static_cast<size_t>(
              !(x->data[0] >= 0 && x->data[0] <= 0.5 && x->data[1] >= 0.1 && x->data[1] <= 0.3));
          return log_density(x->data);
        },
        &outside);
    ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 1, 0, 0.5));
    ASSERT_OK(graft_prior_add_log_uniform(run.prior.get(), 1, 0.1, 0.3));
    ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), 300));
    run.use(move);
    run.finish(2);
    ck_assert_uint_eq(outside, 0);
  }
}
END_TEST

// x1 ~ N(x0, 1e-3^2), given x0 ~ N(0, 1), so that both are nearly one parameter.
graft_model_interface with_own_prior() {
  graft_model_interface functions = batch_functions();
  functions.gradient = gradient;
  functions.draw_prior = [](void *, const gsl_rng *r, gsl_vector *x, char *) {
    gsl_vector_set(x, 1, gsl_vector_get(x, 0) + gsl_ran_gaussian(r, 1e-3));
    return 0;
  };
  functions.log_prior = [](void *, const graft_batch *batch, double *result) {
    for (size_t j = 0; j < batch->samples; ++j)
      result[j] = 7 - std::pow((batch->x[2 * j + 1] - batch->x[2 * j]) / 1e-3, 2) / 2;
    return 0;
  };
  return functions;
}

START_TEST(a_model_may_supply_a_prior) {
  Posterior exact =
      closed_form({{2, 1, {2, 1}}, {2, 1, {1, 0}}, {2, 2, {0.09, 0, 0, 0.25}}, {0}, {1}});
  exact.mean.push_back(exact.mean[0]);
  exact.sd.push_back(exact.sd[0]);
  for (const bool has_gradient : {false, true}) {
    Record record;
    graft_model_interface functions = with_own_prior();
    if (has_gradient)
      functions.log_prior_gradient = [](void *, const graft_batch *batch, double *result) {
        for (size_t j = 0; j < 2 * batch->samples; ++j)
          result[j] = (batch->x[j ^ 1] - batch->x[j]) / 1e-6;
        return 0;
      };
    Run run = run_of(functions, record, false);
    if (has_gradient) { // the same prior of x0, drawn in another way
      run.prior = allocate(graft_prior_alloc);
      ASSERT_OK(graft_prior_add_multivariate_normal(run.prior.get(), Padded(1, 1).vector(),
                                                    Padded(1, 1, {1}), nullptr, nullptr));
    }
    ASSERT_OK(graft_prior_add_from_model(run.prior.get(), 1, -HUGE_VAL, HUGE_VAL));
    run.assert_gives(exact);
    ck_assert_str_eq(graft_sampler_move(run.sampler.get()), has_gradient ? "hmc" : "pcn");
    ck_assert(total(run, GRAFT_STAGE_STEPS) < 60);
  }
}
END_TEST

START_TEST(a_faulty_model_is_refused) {
  Record record;
  graft_model *model = nullptr;
  const auto refuses = [](graft_status status, const char *cause) {
    ASSERT_FAILS(status, GRAFT_INVALID_ARGUMENT, GRAFT_INVALID_ARGUMENT, cause);
  };
  graft_model_interface functions = batch_functions();
  functions.version = GRAFT_INTERFACE_VERSION + 1;
  refuses(graft_model_alloc(&model, &functions, &record, 2, 0), "interface has version 2");
  refuses(graft_model_alloc_function(&model, nullptr, nullptr, 2), "no log likelihood");
  functions = with_own_prior();
  functions.log_prior = nullptr;
  refuses(graft_model_alloc(&model, &functions, &record, 2, 0), "only one of draw_prior");
  ck_assert_int_eq(record.releases, 0);

  const auto start = [&](const graft_model_interface &given) {
    const Run run = run_of(given, record, false);
    graft_sampler *sampler = nullptr;
    check(graft_prior_add_from_model(run.prior.get(), 1, 0, HUGE_VAL));
    return graft_sampler_alloc(&sampler, run.model.get(), run.prior.get(), nullptr);
  };
  refuses(start(batch_functions()), "needs one model with draw_prior");
  refuses(start(with_own_prior()), "which its prior rules out");
  functions = with_own_prior();
  functions.draw_prior = [](void *, const gsl_rng *, gsl_vector *x, char *) {
    gsl_vector_set_all(x, 1);
    return 0;
  };
  refuses(start(functions), "sets parameter 0, counting from 0, which has a prior of its own");
}
END_TEST

const Registration group(
    {"own-models",
     on_both,
     {a_one_sample_function_is_a_model, a_gradient_brings_hmc_and_every_call_is_counted,
      a_failed_evaluation_rejects_its_sample, a_fatal_evaluation_ends_the_run_with_its_message,
      a_model_never_sees_a_sample_out_of_bounds, a_model_may_supply_a_prior,
      a_faulty_model_is_refused}});

} // namespace
