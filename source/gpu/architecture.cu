#include "gpu/architecture.hpp"

#include <graft/gpu.hpp>

namespace graft {
namespace {

__global__ void probe() {}

} // namespace

std::string built_architectures() {
  std::string names;
  for (const int architecture : {__CUDA_ARCH_LIST__})
    names += detail::join(names.empty() ? "" : " ", "sm_", architecture / 10);
  return names;
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  Gpu::check(cudaGetDevice(&device), "finding the current GPU");
  Gpu::check(cudaDeviceGetAttribute(&value, attribute, device), "reading a GPU's properties");
  return value;
}

void require_matching_architecture(int device) {
  cudaFuncAttributes attributes{};
  const cudaError_t result = cudaFuncGetAttributes(&attributes, probe);
  if (result == cudaSuccess)
    return;
  cudaGetLastError();
  if (result != cudaErrorNoKernelImageForDevice && result != cudaErrorInvalidDeviceFunction &&
      result != cudaErrorUnsupportedPtxVersion)
    return; // the next call meets the same fault, and reports it
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  throw Error(GRAFT_NO_GPU, "this build is for ", built_architectures(), " but the GPU is sm_",
              major, minor, "; configure with --with-cuda-arch=", major, minor,
              ", or set GRAFT_DEVICE=cpu");
}

} // namespace graft
