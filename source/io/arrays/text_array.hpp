// Reads a table of numbers from text.
#pragma once

#include "io/arrays/array.hpp"
#include "io/input_file.hpp"

namespace graft::io {

Array read_text_array(InputFile &file);

} // namespace graft::io
