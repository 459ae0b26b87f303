#pragma once

#include <cuda_runtime.h>

#include <string>

namespace graft {

// Such as "sm_80 sm_90".
std::string built_architectures();

// Of the current device.
int device_attribute(cudaDeviceAttr attribute);

// Throws GRAFT_NO_GPU if this build has no code that the current device can run.
void require_matching_architecture(int device);

} // namespace graft
