// The table [cascade], and the earlier result that it names.
#pragma once

#include "io/problem.hpp"
#include "io/toml_table.hpp"

namespace graft::io {

// Sets the problem's cascades. All the rest must have been read.
void read_cascade(const Table &table, Problem &problem);

} // namespace graft::io
