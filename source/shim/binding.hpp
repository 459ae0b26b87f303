// How the shim stands between a program and GSL: preload.cpp and wrap.cpp each define these.
#pragma once

#include "gsl/service.hpp"

#include <gsl/gsl_errno.h>

namespace graft::shim {

struct RealGsl {
  std::array<void *, gsl::routines.size()> routines; // null where this GSL is too old
  decltype(&gsl_error) report_error;
};

RealGsl bind_gsl();

// Whether the call that returns to this address must go to GSL unseen, as GSL's own calls must.
bool must_pass(const void *caller);

// Runs one of GSL's routines, whose own calls then pass.
int run_in_gsl(gsl::OriginalCall original);

// Calls load_service on the libgraft that belongs to this shim.
const gsl::Service *load_graft();

} // namespace graft::shim
