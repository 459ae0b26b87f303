// The functions of <graft/tune.h>, apart from the GPU that they time.
#pragma once

#include "api/device.hpp"
#include "api/tune/crossover_search.hpp"

#include <graft/tune.h>

namespace graft {

class RandomSystems;

// A dense solver, and the rows from which and to which it is timed.
struct TunedCall {
  const char *name;
  Crossover Crossovers::*crossover;
  graft_status (RandomSystems::*run)(size_t n);
  size_t first, last;
};

using DenseTimer = std::function<DeviceSeconds(const TunedCall &call, size_t n)>;

// gpu is a text of GpuPlatform::describe_device.
void tune_dense(const std::string &gpu, const DenseTimer &time,
                graft_dense_tuning_progress progress, void *data);

void tune_kernels(const GpuPlatform &platform, Device gpu, graft_kernel_tuning_progress progress,
                  void *data);

} // namespace graft
