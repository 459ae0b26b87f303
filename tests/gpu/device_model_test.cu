// A model with device functions only.
#include <graft/device.h>

#include <cuda_runtime.h>

#include "sampler/sampler_run.hpp"

using namespace test;

namespace {

enum class Wanted { log_likelihood, gradient, prediction, log_prior, log_prior_gradient };

// datum = 2 x + N(0, 0.5^2), with x ~ N(0, 1).
__global__ void evaluate(Wanted wanted, graft_batch batch, const double *datum, double *result) {
  const size_t j = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (j >= batch.samples)
    return;
  const double x = batch.x[j];
  const double miss = (*datum - 2 * x) / 0.5;
  const double all[] = {-miss * miss / 2 - log(0.5 * sqrt(2 * M_PI)), 4 * miss, 2 * x, -x * x / 2,
                        -x};
  result[j] = all[static_cast<int>(wanted)];
}

struct State {
  double *datum = nullptr;
  int preparations = 0;
};

template <Wanted wanted>
int launch(void *self, const graft_batch *batch, double *result) {
  evaluate<<<batch->samples / 128 + 1, 128, 0, static_cast<cudaStream_t>(batch->stream)>>>(
      wanted, *batch, static_cast<State *>(self)->datum, result);
  return cudaGetLastError();
}

graft_model_interface device_functions() {
  graft_model_interface functions{};
  functions.version = GRAFT_INTERFACE_VERSION;
  functions.release = [](void *self) { cudaFree(static_cast<State *>(self)->datum); };
  functions.prepare_device = [](void *self, char *) {
    auto &state = *static_cast<State *>(self);
    const double datum = 3;
    ++state.preparations;
    cudaMalloc(&state.datum, sizeof datum);
    cudaMemcpy(state.datum, &datum, sizeof datum, cudaMemcpyHostToDevice);
    return static_cast<int>(cudaDeviceSynchronize());
  };
  functions.device_log_likelihood = launch<Wanted::log_likelihood>;
  functions.device_gradient = launch<Wanted::gradient>;
  functions.device_predict = launch<Wanted::prediction>;
  functions.device_log_prior = launch<Wanted::log_prior>;
  functions.device_log_prior_gradient = launch<Wanted::log_prior_gradient>;
  functions.draw_prior = [](void *, const gsl_rng *r, gsl_vector *x, char *) {
    gsl_vector_set(x, 0, gsl_ran_ugaussian(r));
    return 0;
  };
  return functions;
}

START_TEST(every_function_may_run_on_the_device) {
  State state;
  const graft_model_interface functions = device_functions();
  Run run;
  run.model =
      allocate(graft_model_alloc, &functions, static_cast<void *>(&state), size_t{1}, size_t{1});
  ASSERT_OK(graft_prior_add_from_model(run.prior.get(), 1, -HUGE_VAL, HUGE_VAL));
  run.assert_gives(closed_form({{1, 1, {2}}, {1, 1, {3}}, {1, 1, {0.25}}, {0}, {1}}));
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "hmc");

  Padded predictions(2, 1);
  ASSERT_OK(graft_model_predict(run.model.get(), 0, Padded(2, 1, {1, -4}), predictions));
  ck_assert(predictions(0) == 2 && predictions(1) == -8 && state.preparations == 1);

  graft_sampler *on_the_cpu = nullptr;
  graft_set_device("cpu");
  const graft_status status =
      graft_sampler_alloc(&on_the_cpu, run.model.get(), run.prior.get(), nullptr);
  const std::string cause = graft_last_error();
  graft_set_device(nullptr);
  ck_assert_int_eq(status, GRAFT_INVALID_ARGUMENT);
  ASSERT_CONTAINS(cause, "needs a GPU");
}
END_TEST

const Registration group({"device-model", on_gpu, {every_function_may_run_on_the_device}});

} // namespace
