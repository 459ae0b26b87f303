#include "cli/commands.hpp"

#include "cli/sample/display.hpp"
#include "cli/sample/exits.hpp"
#include "cli/sample/signals.hpp"
#include "io/run.hpp"

#include <cstdio>
#include <filesystem>

namespace graft::cli {
namespace {

using namespace io;

Problem read_with_flags(const SampleArguments &arguments) {
  Problem problem = read_problem(arguments.problem);
  if (arguments.seed)
    check(graft_sampler_options_set_seed(problem.options.get(), *arguments.seed));
  if (arguments.samples)
    check(graft_sampler_options_set_samples(problem.options.get(), *arguments.samples));
  if (arguments.split)
    check(graft_sampler_options_set_split(problem.options.get(), arguments.split->c_str()));
  return problem;
}

void report(const RunEnd &outcome, const Request &request) {
  if (outcome.result) {
    print_evidence(*outcome.result);
    std::printf(". Wrote %s\n", request.output.c_str());
  } else if (outcome.kind == RunEnd::Kind::stopped) {
    std::printf("Stopped by a signal. Wrote %s; go on with --resume\n",
                request.checkpoint().c_str());
  } else {
    std::printf("%s is finished\n", request.output.c_str());
  }
  std::fflush(stdout);
  if (!outcome.warning.empty())
    std::fprintf(stderr, "graft: not converged: %s\n", outcome.warning.c_str());
  if (outcome.could_go_on)
    std::fputs("graft: to go on under the raised limit and replace this result, add --force\n",
               stderr);
  else if (std::filesystem::exists(request.limit_checkpoint()) && !outcome.warning.empty())
    std::fputs("graft: with the limit raised, --resume --force goes on from where it was met\n",
               stderr);
}

} // namespace

ExitStatus sample(const SampleArguments &arguments, const Ranks &ranks) {
  const bool is_root = ranks.is_root();
  set_grace(arguments.grace.value_or(20), is_root);
  const ExitWatch watch(ranks.communicator());
  const Problem problem = read_with_flags(arguments);
  ranks.attach_to(problem.options.get());
  const Request request{
      arguments.output.empty()
          ? std::filesystem::path(arguments.problem).replace_extension(".nc").string()
          : arguments.output,
      arguments.force, arguments.resume};

  Display display;
  Quiet quiet;
  const RunEnd outcome = run(problem, request, stop_requested(), is_root ? display : quiet);
  if (is_root) {
    display.finish();
    report(outcome, request);
    std::clearerr(stdout); // a job script needs the run's status, even if the log is lost
  }
  if (!outcome.prediction_failure.empty())
    throw Error(GRAFT_MODEL_FAILURE, outcome.prediction_failure);
  return outcome.kind == RunEnd::Kind::stopped ? stopped
         : outcome.warning.empty()             ? success
                                               : not_converged;
}

} // namespace graft::cli
