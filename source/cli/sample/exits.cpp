// The program defines the C library's ways out, so a plugin's calls come here. Handlers from atexit
// alone would not do: _exit skips them, and they can change the status only by cutting short the
// rest.
#include "cli/sample/exits.hpp"

#include "cli/commands.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace graft::cli {
namespace {

std::atomic<pid_t> watched{0}; // so that a process which the model forks ends as it likes
std::atomic<bool> is_reported{false};
thread_local bool is_reporter = false;
std::string speaker;

// Returns the status to end with. Of several threads the first speaks, and has time to finish.
int report(const char *function, int status) {
  if (watched != getpid())
    return status;
  if (is_reported.exchange(true)) {
    sleep(2);
    exit_unwatched(failed);
  }
  is_reporter = true;
  dprintf(STDERR_FILENO,
          "%sthe model ended the run: it or a library called %s(%d), or Fortran's STOP\n",
          speaker.c_str(), function, status);
  return failed;
}

[[noreturn]] void pass_on(const char *function, int status) {
  reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, function))(report(function, status));
  std::abort();
}

// The C library's own calls, as in err, bypass the definitions below.
void catch_inner_exit(int status, void * /*argument*/) {
  if (watched != getpid() || is_reporter)
    return;
  std::fflush(nullptr);
  exit_unwatched(report("exit", status));
}

} // namespace

ExitWatch::ExitWatch(const Communicator &ranks) {
  speaker = ranks.size() > 1 ? detail::join("graft: rank ", ranks.rank(), ": ") : "graft: ";
  constexpr int most_threads = 1024; // each of which uses up a handler
  for (int thread = 0; thread < most_threads; ++thread)
    on_exit(catch_inner_exit, nullptr);
  watched = getpid();
}

ExitWatch::~ExitWatch() { watched = 0; }

void exit_unwatched(int status) {
  syscall(SYS_exit_group, status);
  std::abort();
}

} // namespace graft::cli

// exit goes on to the C library's, which writes what the model has printed.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void exit(int status) noexcept { graft::cli::pass_on("exit", status); }
void quick_exit(int status) noexcept { graft::cli::pass_on("quick_exit", status); }
void _exit(int status) { graft::cli::exit_unwatched(graft::cli::report("_exit", status)); }
void _Exit(int status) noexcept { graft::cli::exit_unwatched(graft::cli::report("_Exit", status)); }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
