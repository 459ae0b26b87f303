// Collects the shim's counts from a program's processes and then from the ranks. Files carry them,
// since the program owns MPI and may have ended badly.
#pragma once

#include "cli/run/child.hpp"
#include "gsl/run_profile.hpp"

#include <filesystem>
#include <functional>
#include <memory>

namespace graft::cli {

using gsl::RunProfile;

// Runs the command with the shim's variable set to a folder for its counts.
std::pair<ChildExit, std::unique_ptr<RunProfile>> observe(const Command &command,
                                                          const char *variable);

// Where the ranks of one launch leave their profiles.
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
