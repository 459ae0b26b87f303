// What the subjects of `graft tune` share.
#pragma once

#include "api/device.hpp"
#include "io/output_file.hpp"

#include <filesystem>

namespace graft::cli {

// Throws, with the reason, if there is nothing to tune.
Device choose_gpu_to_tune();

void make_folder_for(const std::filesystem::path &path);

void store_tuning(io::OutputFile &file, const std::string &path, const std::string &note,
                  const std::string &text);

} // namespace graft::cli
