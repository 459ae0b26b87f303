// The one entry to libgraft for the shim and for graft run. A relinked program carries a copy of
// the shim, which is served only by the release that it came with. So the types that pass here may
// change freely.
#pragma once

#include "gsl/call_counts.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace graft::gsl {

struct RunProfile;
struct Forecast;

struct Service {
  CallResult (*serve)(const Call &call, Cause &cause);
  // Serves a copy of the call. If that works, it runs the original and compares the two.
  CallResult (*verify)(const Call &call, OriginalCall original, Comparison &comparison,
                       Cause &cause);
  Forecast (*forecast)(const RunProfile &seen, size_t min_size, double load_seconds);
};

// FNV-1a of the version. The routines and the sizes of the types tell apart builds between
// releases.
constexpr std::uint64_t release_id = [] {
  std::uint64_t digest = 0xCBF29CE484222325;
  const auto add = [&](std::uint64_t word) { digest = (digest ^ word) * 0x100000001B3; };
  for (const char c : std::string_view(GRAFT_VERSION))
    add(c);
  for (const RoutineTraits &routine : routines)
    for (const char c : std::string_view(routine.name))
      add(c);
  for (const size_t size : {sizeof(Call), sizeof(Cause), sizeof(OriginalCall), sizeof(Comparison),
                            sizeof(Service), sizeof(CallCounts)})
    add(size);
  return digest;
}();

constexpr const char *relinking_advice =
    "the program was linked with another release of Graft; "
    "relink it with the flags from pkg-config --libs graft-gsl";

// graft run --verify says so itself, once for all ranks.
inline void advise_relinking() {
  if (std::getenv(verify_variable) == nullptr)
    std::fprintf(stderr, "graft: all calls are left to GSL: %s\n", relinking_advice);
}

} // namespace graft::gsl

// Null unless the caller's release_id is the library's.
extern "C" const graft::gsl::Service *graft_gsl_service(std::uint64_t release_id);
