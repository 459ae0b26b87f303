#include "api/device.hpp"

#include "api/arguments.hpp"
#include "api/guard.hpp"

#include <graft/device.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <strings.h>

namespace graft {
namespace {

constexpr int unset = -1;
std::atomic<int> chosen_setting{unset};

DeviceSetting parse_setting(const char *source, const char *name) {
  for (const auto setting : {DeviceSetting::automatic, DeviceSetting::cpu, DeviceSetting::gpu})
    if (strcasecmp(name, name_of(setting)) == 0)
      return setting;
  throw Error(GRAFT_INVALID_ARGUMENT, source, " is \"", name, "\", expected auto, cpu or gpu");
}

[[noreturn]] void report_missing_gpu(const std::string &cause) {
  throw Error(GRAFT_NO_GPU, cause, "; set GRAFT_DEVICE=cpu to run on the CPU");
}

int count_gpus() {
  if (gpu_platform() == nullptr)
    report_missing_gpu("a GPU was asked for, but Graft was built without CUDA");
  try {
    static const int count = gpu_platform()->count_devices();
    return count;
  } catch (const Error &error) {
    report_missing_gpu(detail::join("no GPU was found (", error.what(), ")"));
  }
}

} // namespace

const GpuPlatform *gpu_platform() {
#ifdef CUDA_ON
  return &cuda_platform;
#else
  return nullptr;
#endif
}

DeviceSetting device_setting() {
  if (const int chosen = chosen_setting; chosen != unset)
    return static_cast<DeviceSetting>(chosen);
  const char *name = std::getenv("GRAFT_DEVICE");
  return name == nullptr || *name == '\0' ? DeviceSetting::automatic
                                          : parse_setting("GRAFT_DEVICE", name);
}

const char *name_of(DeviceSetting setting) {
  constexpr std::array names{"auto", "cpu", "gpu"};
  return names.at(static_cast<size_t>(setting));
}

ScopedDeviceSetting::ScopedDeviceSetting(DeviceSetting setting)
    : before_(chosen_setting.exchange(static_cast<int>(setting))) {}

ScopedDeviceSetting::~ScopedDeviceSetting() { chosen_setting = before_; }

// Slurm may show each rank one of the node's GPUs.
int ranks_per_gpu() {
  const int gpus = std::max(count_gpus(), first_number({"SLURM_GPUS_ON_NODE"}, 0));
  return (local_ranks() - 1) / gpus + 1;
}

Device gpu_of_rank(int gpus) {
  if (gpus == 1)
    return 0;
  const int rank = told_local_rank();
  if (rank < 0 && (launched_ranks() > 1 || is_one_of_untold_ranks()))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "the launcher does not say which of its node's ranks this is, ",
                "so the ranks cannot spread over ", gpus, " GPUs; set ", local_rank_variable,
                ", or give each rank one GPU in CUDA_VISIBLE_DEVICES");
  return std::max(rank, 0) % gpus;
}

Device choose_device(bool gpu_is_faster) {
  const DeviceSetting setting = device_setting();
  const bool automatic = setting == DeviceSetting::automatic;
  if (setting == DeviceSetting::cpu || (automatic && gpu_platform() == nullptr))
    return cpu_device;
  const int count = count_gpus();
  if (automatic && !gpu_is_faster)
    return cpu_device;
  // A current device other than CUDA's default is the program's own choice.
  const int current = gpu_platform()->current_device();
  const Device device = current != 0 ? current : gpu_of_rank(count);
  gpu_platform()->select_device(device);
  return device;
}

Device current_gpu() {
  if (device_setting() == DeviceSetting::cpu)
    throw Error(GRAFT_NO_GPU, "this call needs a GPU, but the device is set to cpu");
  count_gpus();
  return gpu_platform()->current_device();
}

void require_gpus(const std::vector<int> &gpus) {
  for (const int gpu : gpus)
    if (gpu >= count_gpus())
      throw Error(GRAFT_INVALID_ARGUMENT, "there is no GPU ", gpu, " among ", count_gpus());
}

} // namespace graft

graft_status graft_set_device(const char *device) {
  using namespace graft;
  return guard([&] {
    chosen_setting = device == nullptr ? unset : static_cast<int>(parse_setting("device", device));
  });
}

graft_status graft_get_device(const char **device) {
  using namespace graft;
  return guard([&] { require("device", device) = name_of(device_setting()); });
}

graft_status graft_check_device(void) {
  return graft::guard([] { graft::choose_device(false); });
}
