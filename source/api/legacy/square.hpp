// What solve_matrix and invert_matrix share.
#pragma once

#include "api/arguments.hpp"
#include "api/legacy/code.hpp"

#include <algorithm>

namespace graft::legacy {

inline Matrix square(const char *name, double *data, int n) {
  if (n <= 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "n is ", n, ", expected at least 1");
  return {&require(name, data), static_cast<size_t>(n), static_cast<size_t>(n)};
}

inline int finish(graft_status status, double *result, int rows, int columns) {
  if (calls_for_nan(status) && result != nullptr && rows > 0)
    std::fill_n(result, static_cast<size_t>(rows) * columns, not_a_number);
  return legacy_code(status);
}

} // namespace graft::legacy
