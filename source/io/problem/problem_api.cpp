#include <graft/problem.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "io/run.hpp"

using namespace graft;

struct graft_problem {
  io::Problem problem;
  std::unique_ptr<std::atomic<bool>> stop = std::make_unique<std::atomic<bool>>(false);
};

namespace {

graft_status sample(graft_problem *handle, const char *output, bool resume) {
  return guard([&] {
    const io::Problem &problem = require("problem", handle).problem;
    io::Request request{"", false, resume};
    problem.options->ranks->together([&] {
      request = {&require("output", output), false, resume};
    });
    io::Observer nobody;
    const io::Outcome outcome = io::run(problem, request, *handle->stop, nobody);
    *handle->stop = false;
    if (outcome.kind == io::Outcome::Kind::stopped)
      throw Error(GRAFT_INCOMPLETE, "the run was stopped, and ", request.checkpoint(), " holds it");
    if (!outcome.prediction_failure.empty())
      throw Error(GRAFT_MODEL_FAILURE, outcome.prediction_failure);
    if (!outcome.warning.empty())
      throw Error(GRAFT_NOT_CONVERGED, outcome.warning);
  });
}

} // namespace

graft_status graft_problem_read(const char *path, const graft_model_interface *linked,
                                graft_problem **problem) {
  return guard([&] {
    hand_over("problem", problem,
              [&] { return graft_problem{io::read_problem(&require("path", path), linked)}; });
  });
}

graft_sampler_options *graft_problem_options(graft_problem *problem) {
  return problem != nullptr ? problem->problem.options.get() : nullptr;
}

graft_status graft_problem_sample(graft_problem *problem, const char *output) {
  return sample(problem, output, false);
}

graft_status graft_problem_resume(graft_problem *problem, const char *output) {
  return sample(problem, output, true);
}

void graft_problem_stop(graft_problem *problem) {
  if (problem != nullptr)
    *problem->stop = true;
}

void graft_problem_free(graft_problem *problem) { delete problem; }
