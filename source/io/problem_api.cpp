#include <graft/problem.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "io/problem.hpp"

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

size_t graft_problem_replicates(const graft_problem *problem) {
  return problem != nullptr ? problem->problem.replicates : 0;
}

const graft_model *graft_problem_model(const graft_problem *problem) {
  return problem != nullptr ? problem->problem.model.get() : nullptr;
}

graft_status graft_problem_start(graft_sampler **sampler, graft_problem *problem,
                                 size_t replicate) {
  return guard([&] {
    require("sampler", sampler) = nullptr;
    *sampler = require("problem", problem).problem.start(replicate).release();
  });
}

void graft_problem_free(graft_problem *problem) { delete problem; }
