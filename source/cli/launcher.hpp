// The ranks that mpirun or srun has started. Without a launcher MPI is never touched.
#pragma once

#include <graft/ranks.hpp>

#include <string>

namespace graft::cli {

// Whether a launcher started this process, even alone.
bool is_launched();

// MPI runs for as long as this lives.
class Job {
public:
  explicit Job(bool may_use_mpi);
  ~Job();
  Job(const Job &) = delete;
  Job &operator=(const Job &) = delete;

  const Ranks &ranks() const { return ranks_; }
  // The same ranks for a library call, whose failure is then not the job's. All call this together.
  Ranks connect_anew() const;
  // For a failure that the other ranks cannot be told of.
  [[noreturn]] void abort(const char *cause) const;
  // Each would otherwise run the whole problem, and write the same file.
  void require_all_ranks() const;
  // Ranks that were meant to solve a system each would otherwise all work on the root's.
  void require_one_command(const std::vector<std::string> &words) const;

private:
  bool expects_others_, uses_mpi_;
  Ranks ranks_;
};

} // namespace graft::cli
