#include "cli/commands.hpp"

#include "io/run.hpp"

#include <cstdio>
#include <filesystem>

namespace graft::cli {
namespace {

using namespace io;
namespace fs = std::filesystem;

std::string choose_output(const SampleArguments &arguments, const Problem &problem) {
  std::string output = arguments.output.empty()
                           ? fs::path(arguments.problem).replace_extension(".nc").string()
                           : arguments.output;
  require_output(problem, output);
  if (fs::exists(output) && !arguments.force)
    throw input_error({output}, "exists; replace it with --force, or choose another name with -o");
  return output;
}

void run_to_the_end(graft_sampler *sampler) {
  std::printf("%5s %12s %10s %11s %7s %12s %11s %9s\n", "stage", "beta", "effective", "acceptance",
              "steps", "correlation", "non-finite", "seconds");
  double evaluations = 0;
  double seconds = 0;
  for (size_t stage = 0; graft_sampler_done(sampler) == 0; ++stage) {
    check(graft_sampler_iterate(sampler));
    const auto get = [&](graft_stage_field field) {
      return graft_sampler_stage(sampler, stage, field);
    };
    std::printf("%5zu %12.4e %10.0f %11.3f %7.0f %12.3f %11.0f %9.3f\n", stage + 1,
                get(GRAFT_STAGE_BETA), get(GRAFT_STAGE_EFFECTIVE_SAMPLES),
                get(GRAFT_STAGE_ACCEPTANCE), get(GRAFT_STAGE_STEPS), get(GRAFT_STAGE_CORRELATION),
                get(GRAFT_STAGE_NON_FINITE), get(GRAFT_STAGE_SECONDS));
    std::fflush(stdout);
    evaluations += get(GRAFT_STAGE_EVALUATIONS);
    seconds += get(GRAFT_STAGE_SECONDS);
  }
  std::printf("%.0f evaluations of each sample in %.2f s\n", evaluations, seconds);
}

} // namespace

ExitStatus sample(const SampleArguments &arguments) {
  Problem problem = read_problem(arguments.problem);
  const std::string output = choose_output(arguments, problem);
  problem.seed = arguments.seed.value_or(problem.seed);
  if (arguments.samples)
    check(graft_sampler_options_set_samples(problem.options.get(), *arguments.samples));

  const Result result = run(problem, output, [&](graft_sampler *sampler, size_t replicate) {
    std::printf("Replicate %zu of %zu: %zu samples on the %s, moved by %s\n", replicate + 1,
                problem.replicates, graft_sampler_size(sampler), graft_sampler_device(sampler),
                graft_sampler_move(sampler));
    run_to_the_end(sampler);
  });
  print_evidence(result);
  std::printf(". Wrote %s\n", output.c_str());
  std::fflush(stdout);
  if (!result.warning.empty())
    std::fprintf(stderr, "graft: not converged: %s\n", result.warning.c_str());
  if (!result.prediction_failure.empty())
    throw Error(GRAFT_MODEL_FAILURE, result.prediction_failure);
  return result.warning.empty() ? success : not_converged;
}

} // namespace graft::cli
