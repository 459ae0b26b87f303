#include <graft/legacy.h>

#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/legacy/code.hpp"

using namespace graft;

int cusolver_destroy(void) { return legacy_code(guard("cusolver_destroy", Lease::free_idle)); }
