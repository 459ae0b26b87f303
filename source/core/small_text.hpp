// The short files of settings that Graft stores, and that people may edit.
#pragma once

#include <graft/error.hpp>

#include <filesystem>
#include <fstream>
#include <vector>

namespace graft {

// The cause of a failure does not name the file.
inline std::string read_small_text(const std::string &path, std::size_t most_bytes) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    throw Error(GRAFT_INVALID_ARGUMENT, error ? error.message() : "it is not a regular file");
  if (std::filesystem::file_size(path) > most_bytes)
    throw Error(GRAFT_INVALID_ARGUMENT, "it is larger than ", most_bytes / 1024, " KiB");
  std::ifstream file(path);
  if (!file)
    throw Error(GRAFT_INVALID_ARGUMENT, "it cannot be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

// Without a byte order mark.
inline std::vector<std::string> lines_of(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line.substr(line.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0));
  return lines;
}

} // namespace graft
