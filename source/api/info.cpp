#include <graft/device.h>

#include "api/device.hpp"
#include "api/guard.hpp"
#include "api/tune/crossovers.hpp"
#include "api/tune/kernel_tuning.hpp"
#include "core/blas_threads.hpp"
#include "core/lapack.hpp"

#include <gsl/gsl_version.h>

#include <array>
#include <dlfcn.h>
#include <filesystem>

using namespace graft;

// Null unless the BLAS in use has them.
extern "C" {
__attribute__((weak)) char *openblas_get_config();
__attribute__((weak)) char *openblas_get_corename();
__attribute__((weak)) int flexiblas_current_backend(char *name, size_t length);
}

namespace {

// An OpenBLAS that does not know the CPU falls back to a slow kernel, so its name matters.
std::string describe_blas() {
  if (std::array<char, 128> backend{}; flexiblas_current_backend != nullptr) {
    flexiblas_current_backend(backend.data(), backend.size() - 1);
    return detail::join("FlexiBLAS, backend ", backend.data(), ", threads ", blas_threads());
  }
  if (openblas_get_config != nullptr) {
    const std::string config = openblas_get_config(); // "OpenBLAS VERSION OPTION..."
    return detail::join(config.substr(0, config.find(' ', config.find(' ') + 1)), ", kernel ",
                        openblas_get_corename(), ", threads ", blas_threads());
  }
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(dgemm_), &library);
  return library.dli_fname != nullptr ? std::filesystem::canonical(library.dli_fname).string()
                                      : "linked statically";
}

std::string describe_build() {
  return detail::join(
      "version: ", graft_version(), "\ncompiler: ", __VERSION__, "\nGSL: ", gsl_version,
      "\nBLAS: ", describe_blas(),
      "\nCUDA: ", gpu_platform() != nullptr ? gpu_platform()->describe_build() : "not built", '\n');
}

std::string describe_crossovers() {
  const auto &[values, origin] = loaded_crossovers();
  const auto pair = [](const Crossover &rows) {
    return format_rows(rows.one_core) + '/' + format_rows(rows.all_cores);
  };
  return detail::join(origin, "crossover rows, for 1/", values.cores, " cores: solve ",
                      pair(values.solve), ", invert ", pair(values.invert), ", solve_batch ",
                      pair(values.solve_batch), ", invert_batch ", pair(values.invert_batch), '\n');
}

std::string describe_gpus() {
  if (device_setting() == DeviceSetting::cpu)
    return "GPU: not looked for\n";
  if (gpu_platform() == nullptr)
    return "GPU: none (built without CUDA)\n";
  try {
    std::string text;
    const int count = gpu_platform()->count_devices();
    for (int device = 0; device < count; ++device)
      text += detail::join("GPU ", device, ": ", gpu_platform()->describe_device(device), '\n');
    return text + describe_crossovers() + kernel_tuning(gpu_platform()->current_device()).origin;
  } catch (const Error &error) {
    return detail::join("GPU: none (", error.what(), "); set GRAFT_DEVICE=cpu to run here\n");
  }
}

std::string describe_devices() {
  return detail::join("device: ", name_of(device_setting()), '\n', describe_gpus());
}

thread_local std::string build_text, device_text;

const char *keep(std::string &text, std::string (*describe)()) {
  return guard([&] { text = describe(); }) == GRAFT_SUCCESS ? text.c_str() : graft_last_error();
}

} // namespace

const char *graft_version(void) { return GRAFT_VERSION; }

const char *graft_build_info(void) { return keep(build_text, describe_build); }

const char *graft_device_info(void) { return keep(device_text, describe_devices); }
