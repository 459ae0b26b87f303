// An output may replace an earlier one of its own kind, and nothing else.
#pragma once

#include <graft/error.hpp>

#include <filesystem>
#include <fstream>

namespace graft {

struct OutputKind {
  const char *name;
  bool (*begins_with)(const std::string &start);
  std::size_t start_size = 4096;

  // An empty file has nothing to lose.
  void require_nothing_else_at(const std::string &path, const char *advice) const {
    std::error_code is_no_file;
    if (std::filesystem::file_size(path, is_no_file) == 0 || is_no_file)
      return;
    std::string start(start_size, '\0');
    std::ifstream file(path, std::ios::binary);
    start.resize(file.read(start.data(), static_cast<std::streamsize>(start.size())).gcount());
    if (!begins_with(start))
      throw Error(GRAFT_INVALID_ARGUMENT, path, ": exists, and is not ", name, "; ", advice);
  }
};

} // namespace graft
