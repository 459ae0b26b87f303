// Something that a problem file refers to, or writes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace graft::io {

struct Input {
  std::string path;                     // empty unless it is in a file
  const void *node = nullptr;           // the TOML value that gave it, while that lives
  std::optional<std::int64_t> digest{}; // of its contents
};

} // namespace graft::io
