// The shim's entry: checks a call, chooses its device, and catches.
#include "gsl/service.hpp"

#include "api/dense/routing.hpp"
#include "api/gsl/forecast.hpp"
#include "api/guard.hpp"
#include "core/blas_threads.hpp"
#include "core/failure.hpp"
#include "gsl/servable.hpp"
#include "gsl/server.hpp"
#include "gsl/verified_call.hpp"

#include <cfenv>
#include <cstdio>
#include <optional>

namespace graft::gsl {
namespace {

// The crossovers were measured for a solve and an inverse. Other calls count as the one with as
// much arithmetic for each entry that crosses the bus.
bool prefers_gpu(const Call &call) {
  const auto [flags, m, n, k] = call.shape();
  switch (call.operation()) {
  case MatrixOperation::lu:
    return gpu_is_faster_for(n, false);
  case MatrixOperation::cholesky:
    return gpu_is_faster_for(n / 2, false);
  case MatrixOperation::lu_invert:
  case MatrixOperation::cholesky_invert:
    return gpu_is_faster_for(n / 2, true);
  case MatrixOperation::lu_solve:
  case MatrixOperation::cholesky_solve: // several threads send the factors sooner than one reads
                                        // them
    return m >= 2048 && blas_threads() == 1 && thread_share() >= 8 && gpu_is_faster_for(m, false);
  default:
    return gpu_is_faster_for(2 * m * n * k / (m * n + m * k + n * k), false);
  }
}

bool route(const Call &call) {
  const size_t entries = call.entries();
  bool is_served = false;
  if (try_on_gpu(prefers_gpu(call), entries,
                 [&](const DenseLease &gpu) { is_served = gpu.gsl().serve(call, gpu.limits()); }))
    return is_served;
  const DenseLease cpu(choose_device(false), entries);
  std::optional<SerialBlas> serial; // OpenBLAS threads work that is too small to gain by it
  if (entries < size_t{1} << (is_product(call.operation()) ? 16 : 18))
    serial.emplace();
  ResourceLimits limits = cpu.limits();
  limits.threads = std::min(limits.threads, blas_threads());
  return cpu.gsl().serve(call, limits);
}

// Unlike guard, this leaves graft_last_error to the program's own calls of Graft.
template <class Body>
CallResult attempt(Cause &cause, Body body) noexcept {
  const auto fail = [&](CallResult outcome) {
    std::snprintf(cause.data(), cause.size(), "%s", current_failure().second);
    return outcome;
  };
  if (std::fegetround() != FE_TONEAREST) // such a program wants GSL's bounds
    return CallResult::declined;
  try {
    return apart_from_program(body) ? CallResult::served : CallResult::declined;
  } catch (const PartialWrite &) {
    return fail(CallResult::spoilt);
  } catch (...) {
    return fail(CallResult::failed);
  }
}

CallResult serve(const Call &call, Cause &cause) {
  return attempt(cause, [&] { return is_servable(call) && route(call); });
}

CallResult verify(const Call &call, OriginalCall original, Comparison &comparison, Cause &cause) {
  std::optional<VerifiedCall> trial;
  const CallResult outcome =
      attempt(cause, [&] { return is_servable(call) && route(trial.emplace(call).copy()); });
  if (outcome != CallResult::served)
    return outcome == CallResult::spoilt ? CallResult::failed : outcome;
  const int status = original();
  const auto compare = [&] {
    comparison = trial->compare();
    return true;
  };
  if (status != 0 || attempt(cause, compare) != CallResult::served)
    comparison = {status, false, false, infinity, 0, 0};
  return CallResult::served;
}

} // namespace
} // namespace graft::gsl

const graft::gsl::Service *graft_gsl_service(std::uint64_t release_id) {
  namespace gsl = graft::gsl;
  static constexpr gsl::Service service{gsl::serve, gsl::verify, gsl::forecast};
  return release_id == gsl::release_id ? &service : nullptr;
}

// The first release's shim asks for this name, and cannot give the advice itself.
extern "C" const void *graft_gsl_service_1() {
  graft::gsl::advise_relinking();
  return nullptr;
}
