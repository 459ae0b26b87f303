// A model that ends the process, as Fortran's STOP does, must not pass for a run that has finished.
#pragma once

#include "core/communicator.hpp"

namespace graft::cli {

// While it lives, exit, _exit, _Exit and quick_exit in any thread report that the model called
// them, and give status 1.
class ExitWatch {
public:
  explicit ExitWatch(const Communicator &ranks);
  ~ExitWatch();
  ExitWatch(const ExitWatch &) = delete;
  ExitWatch &operator=(const ExitWatch &) = delete;
};

// As _exit, for the program's own use.
[[noreturn]] void exit_unwatched(int status);

} // namespace graft::cli
