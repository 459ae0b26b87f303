// What the subjects of `graft tune` share.
#pragma once

#include "api/device.hpp"
#include "core/output_file.hpp"

namespace graft::cli {

// Throws, with the reason, if there is nothing to tune.
Device choose_gpu_to_tune();

// Made before the measurements, so that they cannot end with nowhere to go.
class TuningOutput {
public:
  explicit TuningOutput(const std::string &path);

  void store(const std::string &note, const std::string &text);

private:
  std::string path_;
  OutputFile file_;
};

} // namespace graft::cli
