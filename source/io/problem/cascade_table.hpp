// The table [cascade], and the earlier result that it names.
#pragma once

#include "io/problem/problem.hpp"
#include "io/problem/toml_table.hpp"

namespace graft::io {

// Sets the problem's cascades. All the rest must have been read.
void read_cascade(const TomlTable &table, Problem &problem);

} // namespace graft::io
