// Brings libgraft into a program that was not made for it.
#pragma once

#include "gsl/service.hpp"

namespace graft::shim {

// Null, after saying why, if that fails, would not be safe, or finds another release.
const gsl::Service *load_service(const char *path);

// Whether the calling thread's stack has room for BLAS.
bool has_enough_stack();

} // namespace graft::shim
