// All that the C API needs of CUDA.
#pragma once

#include "core/launches.hpp"
#include "engine/engine.hpp"
#include "tune/graph/streams.hpp"

#include <string>

namespace graft {

struct MatrixProduct;
template <class T>
struct OperatorMakers;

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
  // Such as 90.
  int (*architecture)(int device);
  // Between any two memories, after the work on stream. Complete on return.
  void (*copy)(MatrixView<const char> from, MatrixView<char> to, void *stream);
  const OperatorMakers<float> &(*float_operators)();
  const OperatorMakers<double> &(*double_operators)();
  void (*gemm)(const MatrixProduct &product, const std::vector<int> &gpus, size_t memory_limit,
               int threads);
  KernelTuning (*search_launches)(const KernelTuning &defaults, int threads,
                                  const LaunchObserver &observe);
  // On the current device.
  std::unique_ptr<tune::Streams> (*make_streams)();
};

// Defined in a CUDA build only.
extern const GpuPlatform cuda_platform;

} // namespace graft
