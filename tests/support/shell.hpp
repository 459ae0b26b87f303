// Runs the built programs.
#pragma once

#include <string>

namespace test {

struct CommandResult {
  int status;
  std::string output; // standard output and error together
};

// A temporary directory.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  std::string path(const std::string &name) const { return directory_ + '/' + name; }
  void write(const std::string &name, const std::string &bytes) const;
  std::string read(const std::string &name) const;
  // A shell command, run here with the built programs first on the path.
  CommandResult run(const std::string &command) const;

private:
  std::string directory_;
};

// Lets Open MPI run as root and on few cores. It leaks, which the sanitizer must not report.
constexpr const char *launch_settings =
    "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
    "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
    "OMPI_MCA_odls_base_sigkill_timeout=0 ASAN_OPTIONS=detect_leaks=0 ";

// The start of a command. A job that hangs is ended.
std::string mpirun(int ranks);
const char *needs_mpi();
const char *needs_source();

} // namespace test

#define ASSERT_EXITS(outcome, expected, part)                                                      \
  do {                                                                                             \
    const test::CommandResult &ended = (outcome);                                                  \
    ck_assert_msg(ended.status == (expected), "exit %d: %.1500s", ended.status,                    \
                  ended.output.c_str());                                                           \
    ASSERT_CONTAINS(ended.output, part);                                                           \
  } while (false)
