// The launches that `graft tune kernels` stored for an architecture, or else the built-in ones.
#pragma once

#include "api/tune/tuning_file.hpp"
#include "core/launches.hpp"

#include <string>

namespace graft {

const KernelTuning &built_in_tuning();

using LoadedTuning = Loaded<KernelTuning>;

// The file is read once for each GPU.
const LoadedTuning &kernel_tuning(int gpu);

// docs/tuning.md gives the format. An architecture is a number such as 90.
std::string kernel_tuning_path(int architecture);
LoadedTuning load_kernel_tuning(const std::string &path, int architecture);
std::string format_kernel_tuning(const KernelTuning &values, int architecture);

} // namespace graft
