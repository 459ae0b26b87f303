// The files that a command is told to write.
#pragma once

#include "core/output_kind.hpp"

#include <string>
#include <vector>

namespace graft::cli {

// The file behind any symbolic links. Refuses one that is not a regular file, or is among the
// inputs.
std::string output_target(const std::string &path, const std::vector<std::string> &inputs,
                          const char *content);

// Without force, refuses to replace a file of another kind.
void require_own_kind(const std::string &path, const OutputKind &kind, bool force);

} // namespace graft::cli
