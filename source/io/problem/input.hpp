// Something that a problem file refers to, or writes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace graft::io {

struct Input {
  std::string path;                     // empty unless it is in a file
  std::size_t line = 0, column = 0;     // of the TOML value that gives it
  std::optional<std::int64_t> digest{}; // of its numbers, if Graft reads them
};

} // namespace graft::io
