#include "cli/sample/signals.hpp"

#include "cli/commands.hpp"
#include "cli/sample/exits.hpp"

#include <csignal>
#include <string_view>
#include <unistd.h>

namespace graft::cli {
namespace {

std::atomic<bool> is_requested{false}, is_from_launcher{false}, is_root_rank{true};
std::atomic<unsigned> grace{0}; // none

void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags = 0) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_RESTART | SA_SIGINFO | flags;
  sigaction(number, &action, nullptr);
}

// A launcher signals all ranks, so the root speaks for them. Any other signal may have missed it.
void give_up(int /*number*/, siginfo_t * /*signal*/, void * /*context*/) {
  constexpr std::string_view message =
      "\nStopped by a signal, in a step that was too long to wait for; "
      "repeat the command with --resume\n";
  if (is_root_rank || !is_from_launcher)
    static_cast<void>(write(STDOUT_FILENO, message.data(), message.size()) != 0);
  exit_unwatched(stopped);
}

void start_deadline() {
  handle(SIGALRM, give_up);
  alarm(grace);
}

void request_stop(int /*number*/, siginfo_t *signal, void * /*context*/) {
  if (is_requested.exchange(true))
    return;
  is_from_launcher = signal->si_pid == getppid();
  start_deadline();
}

} // namespace

// A second Ctrl-C ends the program at once. A file past ulimit -f becomes an error like a full
// disk.
void catch_signals() {
  handle(SIGTERM, request_stop);
  handle(SIGUSR1, request_stop);
  handle(SIGINT, request_stop, SA_RESETHAND);
  std::signal(SIGXFSZ, SIG_IGN);
}

const std::atomic<bool> &stop_requested() { return is_requested; }

// The root goes first, since a launcher kills the other ranks once one has exited.
void set_grace(unsigned seconds, bool is_root) {
  is_root_rank = is_root;
  grace = seconds + (is_root ? 0 : 1);
  if (is_requested)
    start_deadline();
}

void cancel_deadline() {
  grace = 0;
  alarm(0);
}

} // namespace graft::cli
