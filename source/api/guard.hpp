// The C boundary: no exception passes it, nor any floating-point mode or flag.
#pragma once

#include "core/floating_point.hpp"

#include <graft/status.h>

namespace graft {

graft_status record_success() noexcept;
// Call inside a catch block.
graft_status record_exception(const char *label) noexcept;
// For a program that reports a missing GPU itself.
void keep_silent() noexcept;

// A failure's message is "label: cause", or the cause alone if the label is empty. The legacy
// wrappers give a label, since their callers often print nothing else.
template <class Body>
graft_status guard(const char *label, Body body) noexcept {
  try {
    with_default_floating_point(body);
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
