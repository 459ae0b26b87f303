// Reads a table of numbers from text.
#pragma once

#include "io/array.hpp"
#include "io/input_file.hpp"

namespace graft::io {

Array read_text_array(InputFile &file);

// For a program that does without HDF5.
Array read_text_array(const std::string &path);

} // namespace graft::io
