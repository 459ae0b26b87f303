// The short files of settings that Graft stores, and that people may edit.
#pragma once

#include <graft/error.hpp>

#include <algorithm>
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

// Without their ends, of any system, or a byte order mark.
inline std::vector<std::string> lines_of(const std::string &text) {
  std::vector<std::string> lines;
  for (std::size_t first = 0; first < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", first), text.size());
    first += text.compare(first, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0;
    lines.push_back(text.substr(first, end - first));
    first = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

} // namespace graft
