// Finds how a table of numbers was written, by the rules in docs/files.md.
#pragma once

#include "io/arrays/text_fields.hpp"

namespace graft::io {

struct TextLayout {
  char separator = ' ';
  std::size_t first_line = 0;
  std::size_t names = 0;  // in the header, if there is one
  std::size_t labels = 0; // the columns of the index
};

// Throws if there are no numbers, or if the file can be read in two ways.
TextLayout find_layout(InputFile &file);

} // namespace graft::io
