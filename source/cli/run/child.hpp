// Starts the program of graft run, and stands in for it towards whoever started graft.
#pragma once

#include <string>
#include <vector>

namespace graft::cli {

using Command = std::vector<std::string>;

// The file that the shell would run for this word, or "".
std::string find_executable(const std::string &word);

// In place of this process. If that fails, it says why and exits as a shell does.
[[noreturn]] void execute(const Command &command);

struct ChildExit {
  int wait_status;
  double seconds, cpu_seconds;

  bool is_success() const { return wait_status == 0; }
};

// Runs the command to its end, and passes on the signals that reach this process alone.
ChildExit supervise(const Command &command);

// With the program's exit status, or by the signal that ended it.
[[noreturn]] void end_alike(const ChildExit &ending);

// Of this process, or of its children.
double cpu_seconds(int who);

} // namespace graft::cli
