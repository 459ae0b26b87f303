// How <graft/transient.hpp> asks for linear solves. All pointers are to the executor's memory, and
// work is queued on its stream.
#pragma once

#include <cstddef>
#include <functional>

namespace graft {

// J = df/du + shift df/d(rate), at a step's current iterate. Only `multiply` is needed to use it;
// the rest serves a Jacobian or a preconditioner of your own. It is valid during the call.
struct StepJacobian {
  std::size_t size;
  double time, shift;
  const double *u, *rate;
  std::function<void(const double *x, double *y)> multiply; // y = J x, exactly
};

// Its errors change the number of iterations, and not what they converge to.
struct JacobianSolver {
  // x = J^-1 b, roughly. x holds zeros.
  std::function<void(const StepJacobian &jacobian, const double *b, double *x)> solve{};
  // Optional: the time to assemble or factor. It comes before the first solve, when the shift has
  // changed by a fifth, and when the iteration is slow.
  std::function<void(const StepJacobian &jacobian)> update{};
};

// What a step took. Each iteration is one solve, and the estimates of the error take more.
struct StepReport {
  int iterations = 0, sensitivity_iterations = 0, jacobian_updates = 0;
};

} // namespace graft
