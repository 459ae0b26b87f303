// The examples' CUDA twins give what their host code gives.
#include "earthquake-location/location.h"
#include "kinematic-slip/device.hpp"
#include "kinematic-slip/earthquake.hpp"

#include <functional>
#include <random>

#include "support/harness.hpp"

using namespace test;

namespace {

using OnDevice = std::function<void(const graft_batch &batch, double *result)>;
using OnHost = std::function<void(const double *x, double *result)>;

// On samples scattered about the centre, each with a row of results. A few rows are compared, the
// first and the last among them.
void compare(const std::vector<double> &centre, size_t samples, size_t row,
             const OnDevice &on_device, const OnHost &on_host) {
  std::mt19937 generator(1);
  std::uniform_real_distribution<double> factor(0.5, 1.5);
  std::vector<double> x(samples * centre.size());
  for (size_t k = 0; k < x.size(); ++k)
    x[k] = centre[k % centre.size()] * factor(generator);

  double *device_x = nullptr, *device_result = nullptr;
  std::vector<double> found(samples * row), expected(row);
  char message[GRAFT_MESSAGE_SIZE];
  ck_assert(cudaMalloc(&device_x, x.size() * sizeof(double)) == cudaSuccess);
  ck_assert(cudaMalloc(&device_result, found.size() * sizeof(double)) == cudaSuccess);
  cudaMemcpy(device_x, x.data(), x.size() * sizeof(double), cudaMemcpyHostToDevice);
  on_device({samples, centre.size(), device_x, nullptr, message}, device_result);
  ck_assert(cudaMemcpy(found.data(), device_result, found.size() * sizeof(double),
                       cudaMemcpyDeviceToHost) == cudaSuccess);
  cudaFree(device_x);
  cudaFree(device_result);

  for (size_t eighth = 0; eighth <= 8; ++eighth) {
    const size_t j = eighth * (samples - 1) / 8;
    on_host(&x[j * centre.size()], expected.data());
    for (size_t k = 0; k < row; ++k)
      ASSERT_NEAR(found[j * row + k], expected[k], 1e-8 * (1 + std::fabs(expected[k])));
  }
}

START_TEST(the_location_twin_matches_the_host) {
  pick list[] = {{{1, 2, 0}, 6, 3, 0.1}, {{-9, 4, -1}, 3.5, 7, 0.2}, {{5, -8, 0}, 6, 4, 0.1}};
  location self{{3, list, 1.5}, {}};
  char message[GRAFT_MESSAGE_SIZE];
  ck_assert_int_eq(location_prepare_device(&self, message), 0);
  const auto check = [&](graft_batch_fn twin, size_t row, const OnHost &on_host) {
    compare(
        {14, 5, 6, 1.5}, 301, row,
        [&](const graft_batch &batch, double *y) { ck_assert_int_eq(twin(&self, &batch, y), 0); },
        on_host);
  };
  check(location_device_log_likelihood, 1,
        [&](const double *x, double *y) { *y = arrivals_log_likelihood(self.on_host, x); });
  check(location_device_gradient, PARAMETERS,
        [&](const double *x, double *y) { arrivals_gradient(self.on_host, x, y); });
  check(location_device_predict, 3,
        [&](const double *x, double *y) { predict_arrivals(self.on_host, x, y); });
  location_release_device(&self);
}
END_TEST

// The last case outgrows shared memory, and its batch is taken in parts.
START_TEST(the_kinematic_twin_matches_the_host) {
  using namespace kinematic;
  for (const auto &size : {std::pair{1, 1}, {7, 33}, {72, 301}, {200, 6001}}) {
    const Earthquake quake = make_earthquake(size.first);
    const Model model = quake.waveforms.model();
    HostEvaluator host(model);
    DeviceEvaluator device(model);
    const auto check = [&](Output output, size_t row, const OnHost &on_host) {
      compare(
          quake.truth, size.second, row,
          [&](const graft_batch &batch, double *y) { device.evaluate(output, batch, y); }, on_host);
    };
    check(Output::log_likelihood, 1,
          [&](const double *x, double *y) { *y = host.log_likelihood(x); });
    check(Output::gradient, quake.truth.size(),
          [&](const double *x, double *y) { host.gradient(x, y); });
    check(Output::prediction, 2 * model.waves(),
          [&](const double *x, double *y) { host.predict(x, y); });
  }
}
END_TEST

const Registration twins(
    {"twins", on_gpu, {the_location_twin_matches_the_host, the_kinematic_twin_matches_the_host}});

} // namespace
