// Where `graft tune` keeps what it measured.
#pragma once

#include <string>

namespace graft {

// FOLDER/NAME.txt, or empty if the environment names no folder.
std::string tuning_path(const std::string &name);

// FOLDER/SUBJECT_CPU_GPU.txt, since unlike nodes share a home folder. gpu is a text of
// GpuPlatform::describe_device.
std::string tuning_path(const std::string &subject, const std::string &gpu);

} // namespace graft
