#include <graft/problem.h>
#include <graft/ranks.hpp>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "io/run.hpp"

using namespace graft;

struct graft_problem {
  io::Problem problem;
  std::unique_ptr<std::atomic<bool>> stop = std::make_unique<std::atomic<bool>>(false);
};

namespace {

// A request to stop ends with its run, even one that fails.
struct ClearFlag {
  void operator()(std::atomic<bool> *flag) const { *flag = false; }
};

graft_status sample(graft_problem *handle, const char *output, bool resume) {
  return guard([&] {
    const io::Problem &problem = require("problem", handle).problem;
    io::Request request{"", false, resume};
    Ranks(problem.options->ranks).together([&] {
      request = {&require("output", output), false, resume};
    });
    io::Observer nobody;
    const std::unique_ptr<std::atomic<bool>, ClearFlag> used_up(handle->stop.get());
    const io::RunEnd outcome = io::run(problem, request, *handle->stop, nobody);
    if (outcome.kind == io::RunEnd::Kind::stopped)
      throw Error(GRAFT_INCOMPLETE, "the run was stopped, and ", request.checkpoint(), " holds it");
    require_sound(outcome.warning, outcome.prediction_failure);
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

graft_status graft_result_read(const char *path, graft_result **result) {
  return guard([&] {
    hand_over("result", result,
              [&] { return graft_result{io::read_finished_run(&require("path", path))}; });
  });
}

void graft_problem_free(graft_problem *problem) { delete problem; }
