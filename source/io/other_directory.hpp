// A user's model may call chdir. It then has a working directory of its own, and its caller keeps
// the one against which the problem's paths are written.
#pragma once

#include <filesystem>
#include <string>

namespace graft::io {

// Empty if it has been removed.
inline std::filesystem::path working_directory() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

// The working directory at one moment.
class StartingPoint {
public:
  // A path that means the same after any chdir.
  std::string fixed(const std::string &path) const {
    return path.empty() || path[0] == '/' ? path : prefix_ + path;
  }

  // A message with those paths as they were given.
  std::string as_given(std::string text) const {
    for (std::size_t at = 0;
         !prefix_.empty() && (at = text.find(prefix_, at)) != std::string::npos;)
      text.erase(at, prefix_.size());
    return text;
  }

private:
  std::string prefix_ = working_directory().empty() ? "" : working_directory().string() + "/./";
};

// While it lives, the working directory is the other one, or stays if that is empty. Afterwards the
// first is back, and other is where the process had got to, or empty if that is the same.
class InOtherDirectory {
public:
  explicit InOtherDirectory(std::filesystem::path &other)
      : other_(other), first_(working_directory()) {
    enter(other);
  }
  ~InOtherDirectory() {
    other_ = working_directory();
    if (other_ == first_)
      other_.clear();
    else
      enter(first_);
  }
  InOtherDirectory(const InOtherDirectory &) = delete;
  InOtherDirectory &operator=(const InOtherDirectory &) = delete;

private:
  static void enter(const std::filesystem::path &directory) {
    if (std::error_code ignored; !directory.empty())
      std::filesystem::current_path(directory, ignored);
  }

  std::filesystem::path &other_;
  std::filesystem::path first_;
};

} // namespace graft::io
