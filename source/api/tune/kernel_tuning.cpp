#include "api/tune/kernel_tuning.hpp"

#include "api/device.hpp"
#include "api/tune/tuning_path.hpp"

#include <map>
#include <mutex>

namespace graft {
namespace {

constexpr size_t kernel_format_version = 1;
// Rises when a kernel changes so much that earlier measurements say nothing about it.
constexpr size_t kernels_version = 1;

// For Hopper. The block sizes are those of tuned_block_sizes.
// clang-format off
constexpr KernelTuning built_in_kernels{
    {{256, 1},
     {{{64, 2},  {128, 1}, {256, 2}, {256, 1}, {256, 1}, {256, 1}, {256, 1}, {64, 1},  {64, 1},
       {128, 1}, {128, 1}, {64, 1},  {256, 1}, {256, 1}, {256, 2}, {256, 1}, {512, 2}, {512, 2}}}},
    {{256, 1},
     {{{128, 1}, {64, 2},  {256, 1}, {256, 1}, {64, 1},  {64, 1},  {64, 1},  {64, 1},  {64, 1},
       {128, 1}, {64, 2},  {128, 1}, {128, 2}, {256, 1}, {256, 1}, {512, 1}, {512, 1}, {512, 1}}}}};
// clang-format on

template <class Tuning, class Visit>
void for_each_launch(Tuning &tuning, Visit visit) {
  for (const auto &[precision, launches] :
       {std::pair{"float", &tuning.for_float}, {"double", &tuning.for_double}}) {
    visit(std::string("symv_") + precision, launches->symv);
    for (size_t k = 0; k < tuned_block_sizes.size(); ++k)
      visit(detail::join("bsr_", precision, '_', tuned_block_sizes[k]), launches->bsr[k]);
  }
}

KernelTuning parse(SettingsFile file, int architecture) {
  file.require_version(kernel_format_version);
  const SettingsLine version = file.take("kernels_version");
  if (version.whole_number(0) != kernels_version)
    throw SettingsError(version.number, "it is stale: its kernels_version is ", version.values[0],
                        ", and this Graft's is ", kernels_version);
  const SettingsLine measured = file.take("architecture");
  if (static_cast<int>(measured.whole_number(0)) != architecture)
    throw SettingsError(measured.number, "it is for sm_", measured.values[0],
                        ", and the GPU is sm_", architecture);
  KernelTuning values{};
  for_each_launch(values, [&](const std::string &key, Launch &launch) {
    const SettingsLine line = file.take(key, 2);
    launch = {static_cast<int>(line.whole_number(0)), static_cast<int>(line.whole_number(1))};
    if (std::count(possible_launches.begin(), possible_launches.end(), launch) == 0)
      throw SettingsError(line.number, key, " is ", launch.threads, ' ', launch.depth,
                          ", expected 64, 128, 256 or 512, and then 1 or 2");
  });
  file.require_no_more();
  return values;
}

} // namespace

const KernelTuning &built_in_tuning() { return built_in_kernels; }

std::string kernel_tuning_path(int architecture) {
  return tuning_path("kernels_sm_" + std::to_string(architecture));
}

LoadedTuning load_kernel_tuning(const std::string &path, int architecture) {
  return load_tuning("kernels", path, built_in_kernels,
                     "built in, for Hopper; graft tune kernels measures this GPU's",
                     [&](SettingsFile file) { return parse(std::move(file), architecture); });
}

const LoadedTuning &kernel_tuning(int gpu) {
  static std::mutex mutex;
  static std::map<int, LoadedTuning> loaded;
  const std::lock_guard lock(mutex);
  if (loaded.count(gpu) == 0) {
    const int architecture = gpu_platform()->architecture(gpu);
    loaded[gpu] = load_kernel_tuning(kernel_tuning_path(architecture), architecture);
  }
  return loaded[gpu];
}

std::string format_kernel_tuning(const KernelTuning &values, int architecture) {
  std::string text =
      detail::join("# Each kernel's threads in a block, and its depth.\nformat_version = ",
                   kernel_format_version, "\nkernels_version = ", kernels_version,
                   "\narchitecture = ", architecture, '\n');
  for_each_launch(values, [&](const std::string &key, Launch launch) {
    text += detail::join(key, " = ", launch.threads, ' ', launch.depth, '\n');
  });
  return text;
}

} // namespace graft
