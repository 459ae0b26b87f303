// Reads a table of numbers from text.
#pragma once

#include "io/array.hpp"

namespace graft::io {

Array read_text_array(const std::string &path);

} // namespace graft::io
