#include "cli/signals.hpp"

#include "cli/commands.hpp"

#include <csignal>
#include <string_view>
#include <unistd.h>

namespace graft::cli {
namespace {

std::atomic<bool> is_requested{false}, is_speaker{true};
std::atomic<unsigned> grace{0}; // none

void handle(int number, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  sigaction(number, &action, nullptr);
}

void give_up(int /*number*/) {
  constexpr std::string_view message =
      "\nStopped by a signal, in a step that was too long to wait for; go on with --resume\n";
  if (is_speaker)
    static_cast<void>(write(STDOUT_FILENO, message.data(), message.size()) != 0);
  _exit(stopped);
}

void start_deadline() {
  handle(SIGALRM, give_up);
  alarm(grace);
}

void request_stop(int /*number*/) {
  if (!is_requested.exchange(true))
    start_deadline();
}

} // namespace

// A second Ctrl-C ends the program at once. A file past ulimit -f becomes an error like a full
// disk.
void catch_signals() {
  handle(SIGTERM, request_stop);
  handle(SIGUSR1, request_stop);
  handle(SIGINT, request_stop, SA_RESETHAND);
  handle(SIGXFSZ, SIG_IGN);
}

const std::atomic<bool> &stop_requested() { return is_requested; }

// The root goes first, since a launcher kills the other ranks once one has exited.
void set_grace(unsigned seconds, bool is_root) {
  is_speaker = is_root;
  grace = seconds + (is_root ? 0 : 1);
  if (is_requested)
    start_deadline();
}

void cancel_deadline() {
  grace = 0;
  alarm(0);
}

} // namespace graft::cli
