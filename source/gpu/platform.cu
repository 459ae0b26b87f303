#include "engine/gpu_platform.hpp"

#include "engine/engine_on.hpp"
#include "gpu/architecture.hpp"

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

const GpuPlatform cuda_platform = {describe_build, describe_device,       count_devices,
                                   current_device, select_device,         total_memory,
                                   make_engine,    Gpu::Pinned::allocate, Gpu::Pinned::release};

} // namespace graft
