#include <graft/legacy.h>

#include "api/legacy/code.hpp"

using namespace graft;

const char *get_matrix_error_string(int code) {
  // Two codes stand for several statuses.
  const graft_status last = graft_last_status();
  return graft_status_string(legacy_code(last) == code ? last : code);
}
