// What the shim saw, gathered from a program's processes and then from the ranks. Files carry it,
// since the program owns MPI and may have ended badly.
#pragma once

#include "cli/run/child.hpp"
#include "gsl/call_counts.hpp"

#include <filesystem>
#include <functional>
#include <memory>

namespace graft::cli {

struct RunProfile {
  gsl::CallCounts counts;
  std::uint64_t ranks = 0;
  std::uint64_t callers = 0;           // threads that made calls, of all processes
  double seconds = 0, cpu_seconds = 0; // summed over the ranks

  void add(const RunProfile &other);

  // Threads that call side by side spend CPU time, and may wait for a core.
  bool is_in_cpu_time() const { return callers > ranks; }
  double seconds_of(const gsl::CallStatistics &bin) const {
    return is_in_cpu_time() ? bin.cpu_seconds : bin.seconds;
  }
  // What those are shares of.
  double run_seconds() const { return is_in_cpu_time() ? std::max(seconds, cpu_seconds) : seconds; }
};

// Runs the command with the shim's variable set to a folder for its counts.
std::pair<ChildExit, std::unique_ptr<RunProfile>> observe(const Command &command,
                                                          const char *variable);

// Where the ranks of one launch leave their observations.
class ReportRendezvous {
public:
  // Call before the program runs. All ranks must see the same parent folder.
  explicit ReportRendezvous(const std::filesystem::path &parent);

  // The last rank to arrive calls report with the sum.
  void attend(const RunProfile &own, bool has_failed,
              const std::function<void(const RunProfile &)> &report) const;

private:
  size_t arrived() const;

  std::filesystem::path open_, closed_, own_;
};

} // namespace graft::cli
