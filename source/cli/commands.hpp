// The program's commands. Each returns the exit status, or throws.
#pragma once

#include "core/communicator.hpp"
#include "io/result.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace graft::cli {

enum ExitStatus { success = 0, failed = 1, bad_input = 2, not_converged = 3, stopped = 4 };

struct SampleArguments {
  std::string problem, output;
  std::optional<std::int64_t> seed, samples, grace;
  std::optional<std::string> split;
  bool force = false, resume = false;
};

struct SolveArguments {
  std::string matrix, right_side, output;
  std::string method, preconditioner; // empty leaves the choice to the program
  double tolerance = 1e-8;
  std::optional<std::int64_t> max_iterations, restart, block_size;
};

ExitStatus solve(const SolveArguments &arguments);
ExitStatus sample(const SampleArguments &arguments, std::shared_ptr<const Communicator> ranks);
ExitStatus summarise(const std::string &path, bool as_json);
ExitStatus tune_dense();
ExitStatus tune_kernels();

// With the agreement of the replicates, if there are several, and without ending the line.
void print_evidence(const io::Result &result);

} // namespace graft::cli
