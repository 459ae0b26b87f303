// The program's commands. Each returns the exit status, or throws.
#pragma once

#include "cli/launcher.hpp"
#include "core/arrays.hpp"
#include "io/result/result_file.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace graft::cli {

enum ExitStatus { success = 0, failed = 1, bad_input = 2, not_converged = 3, stopped = 4 };

struct SampleArguments {
  std::string problem, output;
  std::optional<std::int64_t> seed, samples, grace;
  std::optional<std::string> split;
  bool force = false, resume = false;
};

struct SolveArguments {
  std::string matrix, right_side, output, schedule, coordinates, near_null;
  std::string method, preconditioner; // empty leaves the choice to the library
  double tolerance = 1e-8;
  std::optional<std::int64_t> max_iterations, restart, block_size;
  bool force = false;
};

struct TuneArguments {
  std::string matrix, output, csv, graph_dot, best_dot;
  std::optional<std::int64_t> iterations, streams, seed, block_size;
  double seconds = infinity;
  bool is_exhaustive = false, is_random = false, as_json = false, force = false;
};

struct RunArguments {
  std::vector<std::string> command;
  std::string output;
  std::optional<std::string> device;
  std::optional<std::int64_t> min_size;
  bool is_profile = false, is_verify = false, as_json = false, is_alone = false, force = false;
};

// Ends as the program does.
[[noreturn]] void run_program(const RunArguments &arguments);
ExitStatus solve(const SolveArguments &arguments, const Job &job);
ExitStatus sample(const SampleArguments &arguments, const Ranks &ranks);
ExitStatus summarise(const std::string &path, bool as_json);
ExitStatus tune_dense();
ExitStatus tune_kernels();
ExitStatus tune_spmv(const TuneArguments &arguments, const Job &job);

// With the agreement of the replicates, if there are several, and without ending the line.
void print_evidence(const Result &result);

} // namespace graft::cli
