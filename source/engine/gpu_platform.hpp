// All that the C API needs of CUDA.
#pragma once

#include "engine/engine.hpp"

#include <string>

namespace graft {

struct GpuPlatform {
  std::string (*describe_build)();
  std::string (*describe_device)(int device);
  // Throws GRAFT_NO_GPU rather than return 0. Makes no CUDA context.
  int (*count_devices)();
  int (*current_device)();
  void (*select_device)(int device);
  size_t (*total_memory)(int device);
  // On the current device.
  std::unique_ptr<Engine> (*make_engine)();
  void *(*allocate_pinned)(size_t bytes);
  void (*release_pinned)(void *data);
};

// Defined in a CUDA build only.
extern const GpuPlatform cuda_platform;

} // namespace graft
