#include "api/tune/kernel_tuning.hpp"
#include "cli/commands.hpp"
#include "cli/tune/output.hpp"

#include <cstdio>

namespace graft::cli {

ExitStatus tune_kernels() {
  const Device gpu = choose_gpu_to_tune();
  const int architecture = gpu_platform()->architecture(gpu);
  const std::string name = gpu_platform()->describe_device(gpu);
  TuningOutput output(kernel_tuning_path(architecture));

  std::printf("Timing the kernels on %s, for about 10 s\n%-10s %9s %8s %6s %8s %14s\n",
              name.c_str(), "kernel", "precision", "threads", "depth", "GB/s", "built-in GB/s");
  const KernelTuning found = gpu_platform()->search_launches(
      built_in_tuning(), thread_share(), [](const LaunchTrial &trial) {
        const std::string kernel = trial.block == 0 ? "SYMV" : "BSR " + std::to_string(trial.block);
        std::printf("%-10s %9s %8d %6d %8.0f %14.0f\n", kernel.c_str(),
                    trial.is_float ? "float" : "double", trial.best.threads, trial.best.depth,
                    trial.rate / 1e9, trial.default_rate / 1e9);
        std::fflush(stdout);
      });
  output.store("Measured on " + name, format_kernel_tuning(found, architecture));
  return success;
}

} // namespace graft::cli
