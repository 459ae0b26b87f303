#include "cli/run/child.hpp"

#include "core/stopwatch.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sstream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace graft::cli {
namespace {

std::array<int, 2> signal_pipe;

void require(bool has_worked) {
  if (!has_worked)
    throw std::system_error(errno, std::generic_category(), "cannot start the program");
}

// Job control and faults concern this process itself.
bool is_passed_on(int number) {
  constexpr std::array own{SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU,
                           SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGPIPE};
  return std::count(own.begin(), own.end(), number) == 0;
}

void note_signal(int number) {
  const int saved = errno;
  static_cast<void>(write(signal_pipe[1], &number, sizeof number) != 0);
  errno = saved;
}

// A terminal, mpirun and Slurm signal all processes of a job, and the program must not get that
// twice. This process is one of them: a signal that it did not get has missed the program too.
// So has one for the process group, if the program has left that.
[[noreturn]] void relay_signals(pid_t program) {
  prctl(PR_SET_NAME, "signal-relay"); // so that killall graft passes it by
  close(signal_pipe[1]);
  for (int number = 0; read(signal_pipe[0], &number, sizeof number) > 0;) {
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, number);
    const timespec patience{0, 50'000'000};
    if (sigtimedwait(&same, nullptr, &patience) < 0 || getpgid(program) != getpgrp())
      kill(program, number);
  }
  _exit(EXIT_SUCCESS);
}

// Catches signals until restore, apart from those that were ignored.
class Handlers {
public:
  Handlers() {
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action {};
      sigaction(number, nullptr, &before_[number]);
      action.sa_handler = number == SIGCHLD ? SIG_DFL : note_signal;
      action.sa_flags = SA_RESTART;
      if (number == SIGCHLD || (is_passed_on(number) && before_[number].sa_handler != SIG_IGN))
        sigaction(number, &action, nullptr);
    }
  }

  void restore() const {
    for (int number = 1; number < NSIG; ++number)
      sigaction(number, &before_[number], nullptr);
  }

private:
  std::array<struct sigaction, NSIG> before_{};
};

} // namespace

std::string find_executable(const std::string &word) {
  const bool is_path = word.find('/') != std::string::npos;
  const char *search = std::getenv("PATH");
  std::istringstream folders(is_path || search == nullptr ? "." : search);
  std::error_code missing;
  for (std::string folder; std::getline(folders, folder, ':');)
    if (const auto path = std::filesystem::path(folder) / word;
        is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0)
      return path;
  return "";
}

void execute(const Command &command) {
  std::vector<char *> words;
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int cause = errno;
  std::fprintf(stderr, "graft: cannot run %s: %s\n", words[0], std::strerror(cause));
  _exit(cause == ENOENT ? 127 : 126);
}

ChildExit supervise(const Command &command) {
  require(pipe2(signal_pipe.data(), O_CLOEXEC) == 0);
  sigset_t all, mask;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &mask);
  const Handlers handlers;
  const Stopwatch clock;
  const double cpu_before = cpu_seconds(RUSAGE_CHILDREN);
  const pid_t program = fork();
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    handlers.restore();
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    execute(command);
  }
  const pid_t relay = program > 0 ? fork() : -1;
  if (relay == 0)
    relay_signals(program);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  require(relay > 0);

  // The program's number must stay taken for as long as the relay may use it.
  siginfo_t ended{};
  waitid(P_PID, program, &ended, WEXITED | WNOWAIT);
  ChildExit ending{0, clock.seconds(), 0};
  kill(relay, SIGKILL);
  waitpid(relay, nullptr, 0);
  waitpid(program, &ending.wait_status, 0);
  ending.cpu_seconds = cpu_seconds(RUSAGE_CHILDREN) - cpu_before;
  handlers.restore();
  return ending;
}

void end_alike(const ChildExit &ending) {
  if (WIFSIGNALED(ending.wait_status)) {
    prctl(PR_SET_DUMPABLE, 0); // or this core would replace the program's
    std::signal(WTERMSIG(ending.wait_status), SIG_DFL);
    std::raise(WTERMSIG(ending.wait_status));
    _exit(128 + WTERMSIG(ending.wait_status));
  }
  _exit(WEXITSTATUS(ending.wait_status));
}

double cpu_seconds(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

} // namespace graft::cli
