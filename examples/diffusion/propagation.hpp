// The solver as a model of <graft/uq.h>. Its variables are uniform with unit variance.
#pragma once

#include "solver.hpp"

#include <graft/uq.h>

namespace diffusion {

using Result = std::unique_ptr<graft_uq_result, void (*)(graft_uq_result *)>;

struct Method {
  const char *name;
  std::size_t degree = 1, samples = 0, seed = 1; // 0 samples leaves their number to Graft
};

class Propagation {
public:
  static constexpr double half_range = 1.7320508075688772;

  // Output 0 is the mean of u. With the field, u at each node follows, and there is no gradient.
  Propagation(const Problem &problem, int threads, bool with_field);

  Result run(const Method &method);
  Solver &solver() { return *solver_; }

private:
  static int evaluate(const graft_uq_group *group, void *solver);

  std::unique_ptr<Solver> solver_;
  std::size_t inputs_, outputs_;
};

// Throws the last error unless the status is success.
void check(graft_status status);

} // namespace diffusion
