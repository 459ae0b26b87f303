#pragma once

#include <graft/status.h>

namespace graft {

// Old callers stop only on 4, so any new code would pass for success.
inline int legacy_code(graft_status status) {
  const bool has_result = status == GRAFT_SUCCESS || status == GRAFT_RELATIVE_RESIDUAL ||
                          status == GRAFT_ABSOLUTE_RESIDUAL;
  return has_result ? status : GRAFT_SINGULAR;
}

// Some of them ignore the code and look for NaN. A singular matrix always left the result alone.
inline bool calls_for_nan(graft_status status) {
  return legacy_code(status) == GRAFT_SINGULAR && status != GRAFT_SINGULAR;
}

} // namespace graft
