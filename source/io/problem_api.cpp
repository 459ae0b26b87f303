#include <graft/problem.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "io/run.hpp"

#include <filesystem>

using namespace graft;

struct graft_problem {
  io::Problem problem;
};

graft_status graft_problem_read(graft_problem **problem, const char *path,
                                const graft_model_interface *linked) {
  return guard([&] {
    hand_over("problem", problem,
              [&] { return graft_problem{io::read_problem(&require("path", path), linked)}; });
  });
}

graft_status graft_problem_sample(graft_problem *problem, const char *output) {
  return guard([&] {
    io::require_output(require("problem", problem).problem, &require("output", output));
    if (std::filesystem::exists(output))
      throw io::input_error({output}, "exists; remove it, or choose another name");
    const io::Result result = io::run(problem->problem, output, [](graft_sampler *sampler, size_t) {
      while (graft_sampler_done(sampler) == 0)
        io::check(graft_sampler_iterate(sampler));
    });
    if (!result.prediction_failure.empty())
      throw Error(GRAFT_MODEL_FAILURE, result.prediction_failure);
    if (!result.warning.empty())
      throw Error(GRAFT_NOT_CONVERGED, result.warning);
  });
}

void graft_problem_free(graft_problem *problem) { delete problem; }
