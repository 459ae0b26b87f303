#pragma once

#include <graft/error.hpp>

#include <filesystem>

namespace graft {

// Where to rename a finished file to, since a rename would replace a symbolic link. The last link
// may lead to a file that is not there yet.
inline std::string follow_links(const std::string &start) {
  constexpr int most_links = 40;
  std::filesystem::path path = start;
  std::error_code ignored;
  for (int links = 0; std::filesystem::is_symlink(path, ignored); ++links) {
    if (links == most_links)
      throw Error(GRAFT_INVALID_ARGUMENT, start, ": cannot write: its symbolic links form a loop");
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

} // namespace graft
