// The CUDA twin of location.c: a thread for each sample.
#include "location.h"

namespace {

constexpr unsigned block_size = 128;

__device__ size_t own_sample() { return size_t{blockIdx.x} * block_size + threadIdx.x; }

__global__ void log_likelihood(picks on_device, size_t samples, const double *x, double *result) {
  if (const size_t j = own_sample(); j < samples)
    result[j] = arrivals_log_likelihood(on_device, x + j * PARAMETERS);
}

__global__ void gradient(picks on_device, size_t samples, const double *x, double *result) {
  if (const size_t j = own_sample(); j < samples)
    arrivals_gradient(on_device, x + j * PARAMETERS, result + j * PARAMETERS);
}

__global__ void predict(picks on_device, size_t samples, const double *x, double *result) {
  if (const size_t j = own_sample(); j < samples)
    predict_arrivals(on_device, x + j * PARAMETERS, result + j * on_device.count);
}

int report(cudaError_t status, char *message) {
  return status == cudaSuccess ? 0 : graft_fatal(message, cudaGetErrorString(status));
}

// Queues the kernel on Graft's stream, and does not wait for it.
template <class Kernel>
int launch(Kernel kernel, void *self, const graft_batch *batch, double *result) {
  const size_t blocks = (batch->samples + block_size - 1) / block_size;
  kernel<<<blocks, block_size, 0, static_cast<cudaStream_t>(batch->stream)>>>(
      static_cast<location *>(self)->on_device, batch->samples, batch->x, result);
  return report(cudaGetLastError(), batch->message);
}

} // namespace

int location_prepare_device(void *self, char *message) {
  auto &[on_host, on_device] = *static_cast<location *>(self);
  const size_t bytes = on_host.count * sizeof(pick);
  on_device = {on_host.count, nullptr, on_host.log_normaliser};
  return report(cudaMalloc(&on_device.list, bytes), message) ||
         report(cudaMemcpy(on_device.list, on_host.list, bytes, cudaMemcpyHostToDevice), message) ||
         report(cudaDeviceSynchronize(), message);
}

// A run on the CPU must not touch CUDA, and even cudaFree(nullptr) would.
void location_release_device(location *self) {
  if (self->on_device.list != nullptr)
    cudaFree(self->on_device.list);
}

int location_device_log_likelihood(void *self, const graft_batch *batch, double *result) {
  return launch(log_likelihood, self, batch, result);
}

int location_device_gradient(void *self, const graft_batch *batch, double *result) {
  return launch(gradient, self, batch, result);
}

int location_device_predict(void *self, const graft_batch *batch, double *result) {
  return launch(predict, self, batch, result);
}
