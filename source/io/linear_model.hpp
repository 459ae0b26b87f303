// The [model] table of a linear problem, and the arrays that it names.
#pragma once

#include "io/problem.hpp"
#include "io/toml_table.hpp"

namespace graft::io {

// Sets the problem's model and adds to its inputs. Its blocks must have been read.
void read_linear_model(const Table &table, Problem &problem);

} // namespace graft::io
