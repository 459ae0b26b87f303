// The device functions of <graft/plugin.h>, for a likelihood that has on_device. A plugin links no
// executor, so this calls CUDA's runtime itself.
#pragma once

#include <graft/detail/host_likelihood.hpp>
#include <graft/detail/kernels.cuh>
#include <graft/view.hpp>

#include <cuda_runtime.h>

#include <memory>
#include <optional>
#include <vector>

namespace graft::detail {

inline void check_cuda(cudaError_t result, const char *action) {
  if (result != cudaSuccess)
    throw Error(GRAFT_GPU_FAILURE, action, ": ", cudaGetErrorString(result));
}

class DeviceCopies {
public:
  template <class T>
  MatrixView<T> operator()(MatrixView<T> host) {
    const std::size_t row_bytes = host.columns * sizeof(T);
    void *data = nullptr;
    if (host.rows * row_bytes > 0) {
      check_cuda(cudaMalloc(&data, host.rows * row_bytes), "allocating the likelihood's data");
      copies_.push_back(Copy(data, cudaFree));
      check_cuda(host.stride == host.columns
                     ? cudaMemcpy(data, host.data, host.rows * row_bytes, cudaMemcpyDefault)
                     : cudaMemcpy2D(data, row_bytes, host.data, host.stride * sizeof(T), row_bytes,
                                    host.rows, cudaMemcpyDefault),
                 "copying the likelihood's data");
    }
    return {static_cast<T *>(data), host.rows, host.columns};
  }

private:
  using Copy = std::unique_ptr<void, cudaError_t (*)(void *)>;
  std::vector<Copy> copies_;
};

template <class Likelihood>
using DeviceTwin = std::decay_t<decltype(std::declval<const Likelihood &>().on_device(
    std::declval<DeviceCopies &>()))>;

template <class Likelihood, class = void>
inline constexpr bool has_device_twin = false;
template <class Likelihood>
inline constexpr bool has_device_twin<Likelihood, std::void_t<DeviceTwin<Likelihood>>> = true;

template <class Twin, class Passes>
__global__ void likelihood_kernel(const Twin likelihood, const Passes passes) {
  if (const std::size_t pass = thread_index(); pass < passes.count())
    passes.store(pass, likelihood(passes.input(pass)));
}

template <class Likelihood, int width>
struct DeviceLikelihood : HostLikelihood<Likelihood, width> {
  using Self = HostLikelihood<Likelihood, width>;
  using HostLikelihood<Likelihood, width>::HostLikelihood;
  static_assert(std::is_trivially_copyable_v<DeviceTwin<Likelihood>>,
                "what on_device returns is copied into kernels, so it holds views, not containers");

  static graft_model_interface functions() {
    graft_model_interface all = Self::functions();
    all.prepare_device = prepare;
    all.device_log_likelihood = launch<false>;
    all.device_gradient = launch<true>;
    return all;
  }

  static DeviceLikelihood &of(void *self) {
    return static_cast<DeviceLikelihood &>(*static_cast<Self *>(self));
  }

  static int prepare(void *self, char *message) {
    DeviceLikelihood &model = of(self);
    return fatal_if_thrown(message, [&] {
      model.twin.emplace(model.likelihood.on_device(model.copies));
      // The sampler's stream does not wait for the one that copies.
      check_cuda(cudaDeviceSynchronize(), "preparing the likelihood");
    });
  }

  template <bool is_gradient>
  static int launch(void *self, const graft_batch *batch, double *result) {
    const Passes<width, is_gradient> passes{*batch, result};
    if (passes.count() == 0)
      return 0;
    likelihood_kernel<<<blocks_for(passes.count()), block_threads, 0,
                        static_cast<cudaStream_t>(batch->stream)>>>(*of(self).twin, passes);
    return fatal_if_thrown(batch->message,
                           [] { check_cuda(cudaGetLastError(), "launching the likelihood"); });
  }

  DeviceCopies copies;
  std::optional<DeviceTwin<Likelihood>> twin;
};

} // namespace graft::detail
