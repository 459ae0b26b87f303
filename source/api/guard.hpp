// The C boundary: no exception passes it, nor any floating-point mode or flag.
#pragma once

#include "core/blas_threads.hpp"
#include "core/floating_point.hpp"

#include <graft/status.h>

#include <optional>

namespace graft {

// Calls call(body) apart from the program, and records how that ended for graft_last_error.
graft_status guard_call(const char *label, void (*call)(void *), void *body) noexcept;

// A BLAS on OpenMP would work in the program's own threads, which have its traps.
template <class Body>
auto apart_from_program(Body &body) {
  const DefaultFloatingPoint environment;
  std::optional<SerialBlas> serial;
  if (environment.hides_traps() && blas_may_use_openmp())
    serial.emplace();
  return call_apart(body);
}

// A failure's message is "label: cause", or the cause alone if the label is empty. The legacy
// wrappers give a label, since their callers often print nothing else.
template <class Body>
graft_status guard(const char *label, Body body) noexcept {
  return guard_call(
      label, [](void *erased) { (*static_cast<Body *>(erased))(); }, &body);
}

template <class Body>
graft_status guard(Body body) noexcept {
  return guard("", body);
}

} // namespace graft
