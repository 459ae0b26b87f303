#include "cli/commands.hpp"
#include "cli/launcher.hpp"
#include "cli/sample/signals.hpp"
#include "core/failure.hpp"
#include "gsl/call_counts.hpp"
#include "io/handle.hpp"

#include <graft/device.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdio>

using namespace graft::cli;

namespace {

// CLI11's own conversion reads 010 as octal, and saturates.
CLI::Option *add_whole_number(CLI::App &command, const std::string &name,
                              std::optional<std::int64_t> &target, std::int64_t least,
                              std::int64_t most, const std::string &help) {
  const auto parse = [=, &target](const std::string &text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0' || value < least || value > most)
      throw CLI::ValidationError(graft::detail::join(
          name, " is \"", text, "\", expected a whole number from ", least, " to ", most));
    target = value;
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

CLI::App &add_solve(CLI::App &app, SolveArguments &arguments) {
  std::vector<std::string> preconditioners;
  while (const char *name = graft_sparse_preconditioner_name(preconditioners.size()))
    preconditioners.emplace_back(name);
  CLI::App &command = *app.add_subcommand("solve", "Solve A x = b from Matrix Market files");
  command.add_option("A", arguments.matrix, "The square matrix")->required();
  command.add_option("B", arguments.right_side, "The right-hand side, or one in each column")
      ->required();
  command.add_option("-o,--output", arguments.output, "The solution")->required();
  command.add_flag("--force", arguments.force, "Replace a file that is not a solution");
  command.add_option("--method", arguments.method, "[each that suits A, until one converges]")
      ->transform(CLI::IsMember({"lu", "cg", "gmres"}, CLI::ignore_case));
  command.add_option("--preconditioner", arguments.preconditioner, "[each, until one converges]")
      ->transform(CLI::IsMember(preconditioners, CLI::ignore_case));
  command.add_option("--tolerance", arguments.tolerance,
                     "On |b - A x| / |b|; the error may be 100 times it [1e-8]");
  add_whole_number(command, "--max-iterations", arguments.max_iterations, 1, INT_MAX,
                   "Of each attempt [10000]");
  add_whole_number(command, "--restart", arguments.restart, 1, 4096,
                   "The vectors that GMRES keeps [30]");
  add_whole_number(command, "--block-size", arguments.block_size, 1, 256, "[found from A]");
  CLI::Option *coordinates =
      command.add_option("--coordinates", arguments.coordinates,
                         "A row for each node of an elastic solid, for multigrid");
  command
      .add_option("--near-null", arguments.near_null,
                  "Vectors that A barely resists, for multigrid")
      ->excludes(coordinates);
  command.add_option("--schedule", arguments.schedule, "Of the product, from graft tune spmv")
      ->check([](const std::string &path) { return path.empty() ? "the name is empty" : ""; });
  command.footer("Examples: graft solve A.mtx b.mtx -o x.mtx --tolerance 1e-10\n"
                 "          mpirun -n 4 graft solve A.mtx b.mtx -o x.mtx");
  return command;
}

CLI::App &add_spmv(CLI::App &tuning, TuneArguments &arguments) {
  CLI::App &command = *tuning.add_subcommand(
      "spmv", "Find the fastest order of a distributed product's kernels and messages, and why");
  command.add_option("A", arguments.matrix, "The square matrix")->required();
  command.add_option("-o,--output", arguments.output, "The best schedule, for graft solve");
  CLI::Option *iterations = add_whole_number(command, "--iterations", arguments.iterations, 1,
                                             INT_MAX, "The schedules to measure [400]");
  CLI::Option *random = command.add_flag("--random", arguments.is_random, "Pick them at random");
  command.add_flag("--exhaustive", arguments.is_exhaustive, "Measure all")
      ->excludes(iterations, random);
  command.add_option("--seconds", arguments.seconds, "End the search after this time");
  add_whole_number(command, "--streams", arguments.streams, 1, 8, "On a GPU [2]");
  add_whole_number(command, "--seed", arguments.seed, 0, INT64_MAX, "Of the search [1]");
  add_whole_number(command, "--block-size", arguments.block_size, 1, 256, "[found from A]");
  command.add_flag("--json", arguments.as_json, "Print JSON instead of text");
  command.add_option("--csv", arguments.csv, "Write the table of all measurements");
  command.add_option("--dot", arguments.graph_dot, "Write the graph, for Graphviz");
  command.add_option("--best-dot", arguments.best_dot, "Write the best schedule, for Graphviz");
  command.add_flag("--force", arguments.force, "Replace files that graft tune did not write");
  command.footer("Example: mpirun -n 4 graft tune spmv A.mtx -o spmv.schedule");
  return command;
}

CLI::App &add_run(CLI::App &app, RunArguments &arguments) {
  CLI::App &command =
      *app.add_subcommand("run", "Run an unchanged GSL program, and serve its large calls");
  CLI::Option *profile =
      command.add_flag("--profile", arguments.is_profile, "Only observe, and estimate the gain");
  command
      .add_flag("--verify", arguments.is_verify,
                "Do each call twice, go on with GSL's result, and compare")
      ->excludes(profile);
  add_whole_number(command, "--min-size", arguments.min_size, 1, graft::gsl::greatest_min_size,
                   "The rows from which a call is served [32, or 16 for a product of matrices]")
      ->envname(graft::gsl::min_size_variable);
  command.add_option("-o,--output", arguments.output, "The report [standard error]");
  command.add_flag("--force", arguments.force, "Replace a file that is not a report");
  command.add_flag("--json", arguments.as_json, "Report in JSON instead of text");
  command.add_option("PROGRAM", arguments.command, "After --, the program and its arguments");
  command.footer("Examples: graft run --profile -- ./simulate input.dat\n"
                 "          mpirun -n 16 graft run -- ./simulate input.dat");
  return command;
}

ExitStatus run(int argc, char **argv, const Job &job) {
  CLI::App app("Linear solvers and uncertainty quantification.", "graft");
  app.set_version_flag("--version", graft_version());
  app.require_subcommand(0, 1);
  app.footer(
      "Example: graft run --profile -- ./program. Each command has its own --help.\n"
      "Exit status: 0 success, 1 failed computation, 2 bad usage or input, 3 not converged,\n"
      "4 stopped by a signal and ready to resume. That of graft run is its program's.");

  SampleArguments arguments;
  std::optional<std::string> device;
  CLI::App &sampling = *app.add_subcommand("sample", "Sample a problem's posterior");
  sampling.add_option("PROBLEM", arguments.problem, "The problem, in TOML")->required();
  sampling.add_option("-o,--output", arguments.output, "The result [PROBLEM with the suffix .nc]");
  add_whole_number(sampling, "--seed", arguments.seed, 0, INT64_MAX, "In place of the problem's");
  add_whole_number(sampling, "--samples", arguments.samples, 2, INT_MAX,
                   "In place of the problem's");
  sampling.add_flag("--force", arguments.force, "Replace an existing result");
  sampling.add_flag("--resume", arguments.resume, "Go on from the checkpoint, if there is one");
  add_whole_number(sampling, "--grace", arguments.grace, 1, 1000000,
                   "Seconds that a step may take to end after a signal [20]")
      ->take_last(); // so that a job script may set it first
  sampling.add_option("--split", arguments.split, "static, or dynamic for ranks of unequal speed")
      ->type_name("TEXT");
  sampling.footer("Examples: graft sample problem.toml -o slip.nc --seed 2\n"
                  "          mpirun -n 16 graft sample problem.toml --resume");

  std::string result;
  bool as_json = false;
  CLI::App &summary = *app.add_subcommand("summary", "Show the statistics of a result");
  summary.add_option("FILE", result, "A result of graft sample")->required();
  summary.add_flag("--json", as_json, "Print JSON instead of a table");
  summary.footer("Example: graft summary slip.nc");

  SolveArguments system;
  CLI::App &solving = add_solve(app, system);

  RunArguments program;
  CLI::App &running = add_run(app, program);

  CLI::App &tuning = *app.add_subcommand("tune", "Measure this machine, and store the outcome");
  tuning.require_subcommand(0, 1);
  CLI::App &dense =
      *tuning.add_subcommand("dense", "Find the sizes from which the GPU solves faster");
  CLI::App &kernels =
      *tuning.add_subcommand("kernels", "Find the fastest launches of the GPU's product kernels");
  TuneArguments product;
  CLI::App &spmv = add_spmv(tuning, product);
  for (CLI::App *subject : {&dense, &kernels, &spmv})
    subject->group("Subjects");
  for (CLI::App *command : {&sampling, &solving, &running, &spmv}) {
    command->add_option("--device", device, "auto, cpu or gpu [GRAFT_DEVICE, or auto]");
    command->add_flag("--no-mpi", "Run alone, even under mpirun or srun");
  }
  for (CLI::App *command : {&tuning, &dense, &kernels})
    command->footer("Files go to $GRAFT_TUNING_DIR, or else $XDG_CONFIG_HOME/graft or "
                    "~/.config/graft.\nExample: graft tune " +
                    (command == &kernels ? kernels : dense).get_name());

  CLI::App &info =
      *app.add_subcommand("info", "Show the build, the BLAS kernel, the GPUs and their tuning");
  info.footer("Example: graft info");

  // CLI11 would take a program's own arguments apart.
  char **const end = argv + argc;
  char **const dashes =
      argc > 1 && argv[1] == running.get_name() ? std::find(argv, end, std::string("--")) : end;

  bool is_answered = false;
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError &error) {
    if (error.get_exit_code() != 0)
      throw graft::Error(GRAFT_INVALID_ARGUMENT, error.what(), "; see --help");
    if (job.ranks().is_root())
      app.exit(error);
    is_answered = true;
  }
  bool is_root_answered = is_answered;
  job.ranks().broadcast(&is_root_answered, sizeof is_root_answered);
  if (is_root_answered != is_answered)
    throw graft::Error(GRAFT_INVALID_ARGUMENT, "--help is given to only some of the ranks");
  if (is_answered)
    return success;
  job.require_all_ranks();
  if (!sampling.parsed())
    job.require_one_command({argv + 1, argv + argc});

  if (device)
    graft::io::check(graft_set_device(device->c_str()));
  if (running.parsed()) {
    if (!program.command.empty() || end - dashes < 2)
      throw graft::Error(GRAFT_INVALID_ARGUMENT,
                         "the program must follow --, as in: graft run -- ./program");
    program.command.assign(dashes + 1, end);
    program.device = device;
    program.is_alone = running.count("--no-mpi") != 0;
    run_program(program);
  }
  if (sampling.parsed())
    return sample(arguments, job.ranks());
  if (summary.parsed())
    return summarise(result, as_json);
  if (solving.parsed())
    return solve(system, job);
  if (spmv.parsed())
    return tune_spmv(product, job);
  if (kernels.parsed())
    return tune_kernels();
  if (dense.parsed())
    return tune_dense();
  if (info.parsed()) {
    for (const auto describe : {graft_build_info, graft_device_info}) {
      const char *text = describe();
      graft::io::check(graft_last_status());
      std::fputs(text, stdout);
    }
    return success;
  }
  std::fputs(app.help().c_str(), stderr);
  return bad_input;
}

// Call inside a catch block.
ExitStatus report_failure(bool is_speaker) {
  const auto [status, cause] = graft::current_failure();
  if (is_speaker)
    std::fprintf(stderr, "graft: %s\n", cause);
  return status == GRAFT_INVALID_ARGUMENT ? bad_input : failed;
}

// The root speaks before MPI ends, since a launcher kills the other ranks once one has exited.
ExitStatus run_together(int argc, char **argv, const Job &job) {
  try {
    ExitStatus status = success;
    job.ranks().together([&] {
      status = run(argc, argv, job);
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error("cannot write to standard output");
    });
    return status;
  } catch (...) {
    return report_failure(job.ranks().is_root());
  }
}

} // namespace

// MPI starts before the arguments are parsed, so that bad ones too give one message.
int main(int argc, char **argv) {
  try {
    const std::vector<std::string> words(argv, argv + argc);
    const bool is_sampling = argc > 1 && words[1] == "sample";
    graft_set_quiet(1);
    if (is_sampling)
      catch_signals();
    const bool is_parallel = is_sampling || (argc > 1 && words[1] == "solve") ||
                             (argc > 2 && words[1] == "tune" && words[2] == "spmv");
    const Job job(is_parallel && std::count(words.begin(), words.end(), "--no-mpi") == 0);
    return run_together(argc, argv, job);
  } catch (...) {
    return report_failure(true);
  }
}
