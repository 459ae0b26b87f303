// Chooses the executor of a call.
#pragma once

#include "core/cores.hpp"
#include "core/launch_variables.hpp"
#include "engine/gpu_platform.hpp"

namespace graft {

enum class DeviceSetting { automatic, cpu, gpu };

// From graft_set_device, or else from GRAFT_DEVICE.
DeviceSetting device_setting();

// "auto", "cpu" or "gpu".
const char *name_of(DeviceSetting setting);

// Replaces the setting of all threads while it lives.
class ScopedDeviceSetting {
public:
  explicit ScopedDeviceSetting(DeviceSetting setting);
  ~ScopedDeviceSetting();
  ScopedDeviceSetting(const ScopedDeviceSetting &) = delete;
  ScopedDeviceSetting &operator=(const ScopedDeviceSetting &) = delete;

private:
  int before_;
};

// Null in a build without CUDA.
const GpuPlatform *gpu_platform();

// A GPU's index, or the CPU.
using Device = int;
constexpr Device cpu_device = -1;

// This rank's among that many. Throws if the launcher does not let it be known.
Device gpu_of_rank(int gpus);

// Throws GRAFT_NO_GPU if the setting allows a GPU in a CUDA build and there is none, whatever the
// call's size, so that a cluster job never crawls unnoticed. A chosen GPU becomes current.
Device choose_device(bool gpu_is_faster);

// For work on the caller's own stream or device memory.
Device current_gpu();

// Throws unless all exist.
void require_gpus(const std::vector<int> &gpus);

// How many of the node's ranks share each of its GPUs.
int ranks_per_gpu();

} // namespace graft
