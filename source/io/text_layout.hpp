// Finds out how a table of numbers was written: where it starts, and what its commas mean.
#pragma once

#include "io/text_fields.hpp"

namespace graft::io {

struct TextLayout {
  std::size_t first_line = 0; // below any titles and column names
  Commas commas = Commas::separate;
};

// Throws if there are no numbers, or if the commas can be read in two ways.
TextLayout find_layout(InputFile &file);

// Such as 1,200, whose comma may separate thousands.
bool may_group_thousands(std::string_view number);

} // namespace graft::io
