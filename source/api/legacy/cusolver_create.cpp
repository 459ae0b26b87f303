#include <graft/legacy.h>

#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/legacy/code.hpp"

using namespace graft;

int cusolver_create(void) {
  return legacy_code(guard("cusolver_create", [] { const Lease lease(choose_device(true)); }));
}
