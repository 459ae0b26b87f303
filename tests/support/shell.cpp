#include "support/shell.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/wait.h>

namespace test {

namespace fs = std::filesystem;

Scratch::Scratch() : directory_(fs::temp_directory_path() / "graft-test-XXXXXX") {
  if (mkdtemp(directory_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), directory_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(directory_, ignored);
}

void Scratch::write(const std::string &name, const std::string &bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
}

std::string Scratch::read(const std::string &name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

// Paths reach the shell as variables, so they need no quoting.
CommandResult Scratch::run(const std::string &command) const {
  setenv("GRAFT_SCRATCH", directory_.c_str(), 1);
  setenv("GRAFT_BIN", fs::read_symlink("/proc/self/exe").parent_path().c_str(), 1);
  const std::string line =
      R"(cd "$GRAFT_SCRATCH" && PATH="$GRAFT_BIN:$PATH" && ()" + command + ") >.output 2>&1";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".output")};
}

std::string mpirun(int ranks) {
  return launch_settings + ("timeout 300 \"$MPIRUN\" -n " + std::to_string(ranks));
}

const char *needs_source() {
  return std::getenv("GRAFT_SOURCE") == nullptr ? "GRAFT_SOURCE is not set" : nullptr;
}

const char *needs_mpi() {
  const char *launcher = std::getenv("MPIRUN");
  return launcher == nullptr || *launcher == '\0' ? "MPIRUN is not set" : nullptr;
}

} // namespace test
