// A file that appears whole or not at all.
#pragma once

#include <string>
#include <vector>

namespace graft::io {

// Throws if write_atomically could not create its file. Call before a long computation.
void require_writable(const std::string &path);

// Writes beside path, then renames, so a failure leaves any earlier file as it was.
void write_atomically(const std::string &path, const std::vector<char> &bytes);

} // namespace graft::io
