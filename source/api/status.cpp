#include "api/guard.hpp"

#include "core/failure.hpp"

#include <array>
#include <atomic>
#include <cstdio>

namespace graft {
namespace {

// Fixed storage, so that running out of memory can be reported.
using Message = std::array<char, 1024>;
thread_local Message last_message;
thread_local graft_status last_status = GRAFT_SUCCESS;
std::atomic<bool> is_quiet{false}, has_printed{false};

graft_status record(graft_status status, const char *label, const char *cause) {
  // The library's only output: old callers ignore codes, and would not otherwise learn why.
  if (status == GRAFT_NO_GPU && !is_quiet && !has_printed.exchange(true))
    std::fprintf(stderr, "graft: %s\n", cause);
  std::snprintf(last_message.data(), last_message.size(), "%s%s%s", label,
                *label != '\0' ? ": " : "", cause);
  return last_status = status;
}

} // namespace

graft_status guard_call(const char *label, void (*call)(void *), void *body) noexcept {
  try {
    const auto bound = [=] { call(body); };
    apart_from_program(bound);
    last_message[0] = '\0';
    return last_status = GRAFT_SUCCESS;
  } catch (...) {
    const auto [status, cause] = current_failure();
    return record(status, label, cause);
  }
}

} // namespace graft

const char *graft_status_string(int status) {
  switch (status) {
#define GRAFT_STATUS_CASE(name, value, text)                                                       \
  case name:                                                                                       \
    return text;
    GRAFT_STATUS_LIST(GRAFT_STATUS_CASE)
  default:
    return "unknown status";
  }
}

graft_status graft_last_status(void) { return graft::last_status; }

const char *graft_last_error(void) { return graft::last_message.data(); }

void graft_set_quiet(int quiet) { graft::is_quiet = quiet != 0; }
