// The C boundary: no exception passes it, nor any floating-point mode or flag.
#pragma once

#include "core/blas_threads.hpp"
#include "core/floating_point.hpp"

#include <graft/status.h>

#include <optional>

namespace graft {

graft_status record_success() noexcept;
// Call inside a catch block.
graft_status record_exception(const char *label) noexcept;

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
  try {
    apart_from_program(body);
    return record_success();
  } catch (...) {
    return record_exception(label);
  }
}

template <class Body>
graft_status guard(Body body) noexcept {
  return guard("", body);
}

} // namespace graft
