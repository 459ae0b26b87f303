#include "engine/gpu_platform.hpp"

#include "engine/engine_on.hpp"
#include "gpu/architecture.hpp"
#include "gpu/products.hpp"
#include "gpu/tune/schedule_streams.hpp"

#include <graft/gpu.hpp>

namespace graft {
namespace {

std::string describe_build() {
  return detail::join(CUDART_VERSION / 1000, '.', CUDART_VERSION % 1000 / 10, " for ",
                      built_architectures());
}

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  Gpu::check(cudaGetDeviceProperties(&properties, device), "reading a GPU's properties");
  return properties;
}

size_t total_memory(int device) { return properties_of(device).totalGlobalMem; }

std::string describe_device(int device) {
  const cudaDeviceProp properties = properties_of(device);
  return detail::join(properties.name, ", sm_", properties.major, properties.minor, ", ",
                      properties.totalGlobalMem >> 20, " MiB");
}

int architecture(int device) {
  const cudaDeviceProp properties = properties_of(device);
  return 10 * properties.major + properties.minor;
}

void copy(MatrixView<const char> from, MatrixView<char> to, void *stream) {
  const auto queue = static_cast<cudaStream_t>(stream);
  Gpu::check(cudaMemcpy2DAsync(to.data, to.stride, from.data, from.stride, from.columns, from.rows,
                               cudaMemcpyDefault, queue),
             "a copy");
  Gpu::check(cudaStreamSynchronize(queue), "a copy");
}

int count_devices() {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaSuccess && count > 0)
    return count;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw Error(GRAFT_NO_GPU, driver == 0 ? "no NVIDIA driver" : cudaGetErrorString(result));
}

int current_device() {
  int device = 0;
  Gpu::check(cudaGetDevice(&device), "finding the current GPU");
  return device;
}

void select_device(int device) { Gpu::check(cudaSetDevice(device), "selecting a GPU"); }

std::unique_ptr<Engine> make_engine() { return std::make_unique<EngineOn<Gpu>>(); }

} // namespace

const GpuPlatform cuda_platform = {describe_build,
                                   describe_device,
                                   count_devices,
                                   current_device,
                                   select_device,
                                   total_memory,
                                   make_engine,
                                   Gpu::Pinned::allocate,
                                   Gpu::Pinned::release,
                                   architecture,
                                   copy,
                                   gpu_operators<float>,
                                   gpu_operators<double>,
                                   stream_gemm,
                                   search_launches,
                                   make_streams};

} // namespace graft
