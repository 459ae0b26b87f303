#pragma once

#include <graft/error.hpp>

#include <cstddef>
#include <string>

namespace graft::io {

// A place in a file. Line 0 stands for the file as a whole.
struct FileLocation {
  std::string path;
  std::size_t line = 0;
};

// "path:line: cause", as compilers write it.
template <class... Parts>
Error input_error(const FileLocation &place, const Parts &...cause) {
  const std::string line = place.line != 0 ? detail::join(':', place.line) : "";
  return Error(GRAFT_INVALID_ARGUMENT, place.path, line, ": ", cause...);
}

} // namespace graft::io
