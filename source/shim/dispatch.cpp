#include "shim/dispatch.hpp"

#include "core/launch_variables.hpp"
#include "shim/binding.hpp"
#include "shim/loading.hpp"
#include "shim/recorder.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <pthread.h>

namespace graft::shim {

std::array<SizeThreshold, gsl::routines.size()> thresholds;

namespace {

using gsl::CallResult;

enum class Mode { serve, profile, verify };

Mode mode = Mode::serve;
size_t min_size = 0;
decltype(&gsl_error) report_error = nullptr;
const gsl::Service *service = nullptr;

void read_settings() {
  if (const char *folder = first_variable({gsl::profile_variable, gsl::verify_variable});
      *folder != '\0') {
    mode = folder == std::getenv(gsl::profile_variable) ? Mode::profile : Mode::verify;
    start_recording(folder);
  }
  if (const char *text = first_variable({gsl::min_size_variable}); *text != '\0') {
    char *end = nullptr;
    min_size = std::strtoul(text, &end, 10);
    if (*end == '\0' && min_size >= 1 && min_size <= gsl::greatest_min_size)
      return;
    std::fprintf(stderr,
                 "graft: %s is ignored: it is \"%s\", expected a whole number from 1 to %zu\n",
                 gsl::min_size_variable, text, gsl::greatest_min_size);
    min_size = 0;
  }
}

void set_thresholds() {
  read_settings();
  const RealGsl real = bind_gsl();
  report_error = real.report_error;
  for (size_t i = 0; i < thresholds.size(); ++i) {
    thresholds[i].real = real.routines[i];
    if (mode == Mode::serve && real.routines[i] != nullptr &&
        gsl::is_served(gsl::routines[i].routine))
      thresholds[i].least_work = gsl::least_work(gsl::routines[i].routine, min_size);
  }
}

// Calls ask with Graft's service, if the call is large enough for that.
template <class Ask>
CallResult offer(const gsl::Call &call, gsl::Cause &cause, Ask ask) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static std::atomic<bool> has_warned{false};
  if (!gsl::is_offered(call.routine, call.shape(), min_size))
    return CallResult::declined;
  CallResult outcome = CallResult::failed;
  if (has_enough_stack()) {
    pthread_once(&once, [] { service = load_graft(); });
    outcome = service != nullptr ? ask(*service) : CallResult::declined;
  } else {
    std::snprintf(cause.data(), cause.size(), "its thread has less than 512 KiB of stack left");
  }
  if (outcome == CallResult::failed && !has_warned.exchange(true))
    std::fprintf(stderr, "graft: %s is left to GSL, as later calls may be: %s\n",
                 gsl::traits_of(call.routine).name, cause.data());
  return outcome;
}

int serve(const gsl::Call &call, gsl::OriginalCall original) {
  static thread_local gsl::Cause cause; // a handler may keep the pointer
  switch (offer(call, cause, [&](const gsl::Service &graft) { return graft.serve(call, cause); })) {
  case CallResult::served:
    return GSL_SUCCESS;
  case CallResult::spoilt:
    report_error(cause.data(), "graft", 0, GSL_EFAILED);
    return GSL_EFAILED;
  default:
    return run_in_gsl(original);
  }
}

gsl::CallStatistics count_of(const gsl::Call &call) {
  const gsl::CallShape shape = call.shape();
  return {1, 0, 0, static_cast<double>(shape.work()), shape, shape};
}

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// A thread's own clock takes a system call, which would swamp a small call. The rare one that is
// slow by the wall has waited for a core, and counts no CPU time.
int profile(const gsl::Call &call, gsl::OriginalCall original) {
  constexpr double longest_small_call = 5e-4;
  claim_counts();
  gsl::CallStatistics count = count_of(call);
  const bool is_long = count.work > 1e4;
  const double cpu_start = is_long ? seconds_on(CLOCK_THREAD_CPUTIME_ID) : 0;
  const double start = seconds_on(CLOCK_MONOTONIC);
  const int status = run_in_gsl(original);
  count.seconds = seconds_on(CLOCK_MONOTONIC) - start;
  if (is_long)
    count.cpu_seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  else if (count.seconds < longest_small_call)
    count.cpu_seconds = count.seconds;
  record(call.routine, count);
  return status;
}

int verify(const gsl::Call &call, gsl::OriginalCall original) {
  const auto run = [&] { return run_in_gsl(original); };
  gsl::Cause cause{};
  gsl::Comparison found{};
  gsl::CallStatistics count = count_of(call);
  if (offer(call, cause, [&](const gsl::Service &graft) {
        return graft.verify(call, gsl::original_of(run), found, cause);
      }) != CallResult::served) {
    record(call.routine, count);
    return run_in_gsl(original);
  }
  count.compared = 1;
  count.other_pivots = found.has_other_pivots ? 1 : 0;
  count.other_signs = found.has_other_signs ? 1 : 0;
  count.disputed = found.gsl_status != GSL_SUCCESS ? 1 : 0;
  count.difference = found.difference;
  count.residual = found.residual;
  count.gsl_residual = found.gsl_residual;
  record(call.routine, count);
  return found.gsl_status;
}

} // namespace

void start() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_thresholds);
}

int dispatch(const gsl::Call &call, gsl::OriginalCall original, const void *caller) {
  const int programs_errno = errno;
  start();
  if (threshold_of(call.routine).real == nullptr) {
    std::fprintf(stderr, "graft: %s was called, but no GSL with it is loaded\n",
                 gsl::traits_of(call.routine).name);
    std::abort(); // as the loader would have
  }
  const int status = must_pass(caller)       ? original()
                     : mode == Mode::profile ? profile(call, original)
                     : mode == Mode::verify  ? verify(call, original)
                                             : serve(call, original);
  if (status == GSL_SUCCESS)
    errno = programs_errno;
  return status;
}

} // namespace graft::shim
