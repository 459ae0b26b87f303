#include <graft/metropolis.h>

#include <cuda_runtime.h>

#include "sampler/half_normal.hpp"

using namespace test;

namespace {

__global__ void half_normal_kernel(gsl_matrix y, double beta, gsl_matrix py) {
  const size_t j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= y.size2)
    return;
  double log_likelihood = 0;
  double log_prior = 0;
  for (size_t i = 0; i < y.size1; ++i) {
    const double value = y.data[i * y.tda + j];
    log_likelihood -= value * value / 2;
    log_prior = value < 0 ? -HUGE_VAL : log_prior;
  }
  py.data[j] = log_prior + beta * log_likelihood;
  py.data[py.tda + j] = log_likelihood;
  py.data[2 * py.tda + j] = log_prior;
}

// data receives the stream.
int half_normal_on_device(const gsl_matrix *y, double beta, gsl_matrix *py, void *data,
                          void *stream) {
  *static_cast<void **>(data) = stream;
  half_normal_kernel<<<y->size2 / 128 + 1, 128, 0, static_cast<cudaStream_t>(stream)>>>(*y, beta,
                                                                                        *py);
  return cudaGetLastError();
}

cudaMemoryType memory_type(const void *pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

START_TEST(the_twin_walks_as_the_host_callback_does) {
  cudaStream_t own = nullptr;
  ASSERT_OK(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
  Walk on_host(5001);
  ASSERT_OK(on_host.run(Random(1), 150));
  for (const cudaStream_t stream : {own, cudaStream_t{}}) {
    Walk walk(5001);
    void *seen = nullptr;
    ASSERT_OK(graft_metropolis_step_device(Random(1), walk.chol, Walk::beta, 150,
                                           half_normal_on_device, &seen, walk.x, walk.px,
                                           &walk.accepted, &walk.rejected, stream));
    walk.assert_in_equilibrium();
    ck_assert(walk.x.values() == on_host.x.values() && walk.accepted == on_host.accepted);
    ck_assert(seen != nullptr && (seen == own) == (stream == own));
    if (stream == own)
      ASSERT_OK(cudaStreamDestroy(own));
  }
}
END_TEST

START_TEST(the_twin_takes_chains_in_device_memory) {
  Walk walk(100);
  const size_t bytes = 300 * sizeof(double);
  gsl_matrix x{3, 100, 100, nullptr, nullptr, 0};
  gsl_matrix px = x;
  ASSERT_OK(cudaMalloc(&x.data, bytes));
  ASSERT_OK(cudaMalloc(&px.data, bytes));
  ASSERT_OK(cudaMemcpy(x.data, walk.x.values().data(), bytes, cudaMemcpyDefault));
  ASSERT_OK(cudaMemcpy(px.data, walk.px.values().data(), bytes, cudaMemcpyDefault));
  void *seen = nullptr;
  ASSERT_OK(graft_metropolis_step_device(Random(2), walk.chol, Walk::beta, 9, half_normal_on_device,
                                         &seen, &x, &px, &walk.accepted, &walk.rejected, nullptr));
  std::vector<double> found(300);
  ASSERT_OK(cudaMemcpy(found.data(), x.data, bytes, cudaMemcpyDefault));
  cudaFree(x.data);
  cudaFree(px.data);
  ASSERT_OK(walk.run(Random(2), 9));
  ck_assert(found == walk.x.values());
}
END_TEST

START_TEST(host_memory_from_graft_is_pinned) {
  const llk_post_fn inspect = [](const gsl_matrix *y, double, gsl_matrix *py, void *pinned) {
    *static_cast<bool *>(pinned) =
        memory_type(y->data) == cudaMemoryTypeHost && memory_type(py->data) == cudaMemoryTypeHost;
    return 1;
  };
  bool pinned = false;
  ASSERT_OK(Walk(3).run(Random(3), 1, inspect, &pinned));
  ck_assert(pinned);
  gsl_matrix *matrix = matrix_alloc_pinned(2, 2);
  ck_assert_int_eq(memory_type(matrix->data), cudaMemoryTypeHost);
  matrix_free_pinned(matrix);
}
END_TEST

const Registration group({"device-callback",
                          on_gpu,
                          {the_twin_walks_as_the_host_callback_does,
                           the_twin_takes_chains_in_device_memory,
                           host_memory_from_graft_is_pinned}});

} // namespace
