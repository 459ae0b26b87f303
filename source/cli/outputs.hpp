// The files that a command is told to write.
#pragma once

#include <string>
#include <vector>

namespace graft::cli {

// The file behind any symbolic links. Refuses one that is not a regular file, or is among the
// inputs.
std::string output_target(const std::string &path, const std::vector<std::string> &inputs,
                          const char *content);

} // namespace graft::cli
