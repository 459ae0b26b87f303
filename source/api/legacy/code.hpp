#pragma once

#include "dense/system.hpp"

namespace graft {

// Old callers stop only on 4, so any new code would pass for success.
inline int legacy_code(graft_status status) {
  if (status == GRAFT_INACCURATE)
    return GRAFT_RELATIVE_RESIDUAL;
  return has_result(status) ? status : GRAFT_SINGULAR;
}

// Some of them ignore the code and look for NaN. A singular matrix always left the result alone.
inline bool calls_for_nan(graft_status status) {
  return legacy_code(status) == GRAFT_SINGULAR && status != GRAFT_SINGULAR;
}

} // namespace graft
