#include "api/tune/tuning_output.hpp"

#include "core/links.hpp"

#include <filesystem>

namespace graft {
namespace {

std::string with_folder_made(const std::filesystem::path &path) {
  if (path.empty())
    throw Error(GRAFT_INVALID_ARGUMENT, "HOME is not set; name a folder in GRAFT_TUNING_DIR");
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error)
    throw Error(GRAFT_INVALID_ARGUMENT, path.parent_path().string(),
                ": cannot make the folder: ", error.message(),
                "; name another in GRAFT_TUNING_DIR");
  return path;
}

} // namespace

Device choose_gpu_to_tune() {
  constexpr const char *nothing = "there is nothing to tune: ";
  if (device_setting() == DeviceSetting::cpu)
    throw Error(GRAFT_INVALID_ARGUMENT, nothing, "GRAFT_DEVICE=cpu keeps every call on the CPU");
  if (gpu_platform() == nullptr)
    throw Error(GRAFT_NO_GPU, nothing, "Graft was built without CUDA");
  try {
    gpu_platform()->count_devices();
  } catch (const Error &error) {
    throw Error(GRAFT_NO_GPU, nothing, "no GPU was found (", error.what(), ")");
  }
  return choose_device(true);
}

TuningOutput::TuningOutput(const std::string &path)
    : path_(with_folder_made(follow_links(path))), file_(path_) {
  file_.reserve(4096);
}

void TuningOutput::store(const std::string &note, const std::string &text) {
  file_.write("# " + note + ".\n" + text);
  file_.commit(path_);
}

} // namespace graft
