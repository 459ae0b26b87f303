#include "api/guard.hpp"
#include "api/tune/kernel_tuning.hpp"
#include "api/tune/tuners.hpp"
#include "api/tune/tuning_output.hpp"

namespace graft {

void tune_kernels(const GpuPlatform &platform, Device gpu, graft_kernel_tuning_progress progress,
                  void *data) {
  const int architecture = platform.architecture(gpu);
  const std::string name = platform.describe_device(gpu);
  TuningOutput output(kernel_tuning_path(architecture));

  std::vector<graft_kernel_launch> launches;
  const auto report = [&] {
    report_progress(progress, {name.c_str(), output.path(), launches.size(), launches.data()},
                    data);
  };
  report();
  const KernelTuning found =
      platform.search_launches(built_in_tuning(), thread_share(), [&](const LaunchTrial &trial) {
        launches.push_back({trial.block, trial.is_float ? 1 : 0, trial.best.threads,
                            trial.best.depth, trial.rate, trial.default_rate});
        report();
      });
  output.store("Measured on " + name, format_kernel_tuning(found, architecture));
}

} // namespace graft

graft_status graft_tune_kernels(graft_kernel_tuning_progress progress, void *data) {
  using namespace graft;
  return guard([&] {
    const Device gpu = choose_gpu_to_tune();
    tune_kernels(*gpu_platform(), gpu, progress, data);
  });
}
