#include "cli/commands.hpp"
#include "io/handle.hpp"

#include <graft/tune.h>

#include <cstdio>

namespace graft::cli {
namespace {

int print_latest(const graft_kernel_tuning *tuning, void *path) {
  if (tuning->count == 0) {
    *static_cast<std::string *>(path) = tuning->path;
    std::printf("Timing the kernels on %s, for about 10 s\n%-10s %9s %8s %6s %8s %14s\n",
                tuning->gpu, "kernel", "precision", "threads", "depth", "GB/s", "built-in GB/s");
  } else {
    const graft_kernel_launch &best = tuning->launches[tuning->count - 1];
    const std::string kernel =
        best.block_size == 0 ? "SYMV" : detail::join("BSR ", best.block_size);
    std::printf("%-10s %9s %8d %6d %8.0f %14.0f\n", kernel.c_str(),
                best.is_float != 0 ? "float" : "double", best.threads, best.depth, best.rate / 1e9,
                best.built_in_rate / 1e9);
  }
  std::fflush(stdout);
  return 0;
}

} // namespace

ExitStatus tune_kernels() {
  std::string path;
  io::check(graft_tune_kernels(print_latest, &path));
  std::printf("Stored in %s\n", path.c_str());
  return success;
}

} // namespace graft::cli
