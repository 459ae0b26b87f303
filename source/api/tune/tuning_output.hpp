// What the functions of <graft/tune.h> share.
#pragma once

#include "api/device.hpp"
#include "core/floating_point.hpp"
#include "core/output_file.hpp"

namespace graft {

// Throws, with the reason, if there is nothing to tune.
Device choose_gpu_to_tune();

template <class Tuning>
void report_progress(int (*progress)(const Tuning *, void *), const Tuning &so_far, void *data) {
  if (progress != nullptr && with_default_floating_point(progress, &so_far, data) != 0)
    throw Error(GRAFT_INCOMPLETE, "the progress function stopped the tuning; nothing is stored");
}

// Made before the measurements, so that they cannot end with nowhere to go.
class TuningOutput {
public:
  explicit TuningOutput(const std::string &path);

  const char *path() const { return path_.c_str(); }
  void store(const std::string &note, const std::string &text);

private:
  std::string path_;
  OutputFile file_;
};

} // namespace graft
