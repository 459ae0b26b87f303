// The likely error of a row of StepEquations, and a measure of such errors that is the same in any
// units: the largest share by which they move an equation's terms.
#pragma once

#include <graft/detail/transient/step_equations.hpp>

#include <cfloat>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec, class Residual>
struct StepError {
  // The equations must have been evaluated last for the row in question.
  explicit StepError(StepEquations<Exec, Residual> &equations)
      : equations(equations), exec(equations.exec), size(equations.size),
        scales(equations.spare.row(0)), error(equations.spare.row(1)),
        echo(equations.spare.row(2)) {}

  // Sets error = J^-1 (residual + what the rounding of its terms may have hidden), and returns its
  // measure. solve(x) gives x = J^-1 residual.
  template <class Solve>
  Worst estimate(Solve solve, double tolerance, double goal) {
    if (!take_terms_as_scales())
      return {};
    perturb_residual(1, DBL_EPSILON, error);
    solve(error);
    if (const Worst worst = measure(error); worst.error <= goal)
      return worst;
    perturb_residual(0, tolerance, echo);
    solve(echo);
    raise_scales();
    return measure(error);
  }

  // Of a change x in the unknowns. It leaves the terms of x in place of the row's.
  Worst measure(const double *x) {
    const Instant<TangentSeeds> instant(equations.at, {0, false, 1, x});
    const Residual equation = equations.f;
    const double *whole = scales;
    double *part = equations.terms, *shares = equations.errors;
    exec.for_each(1, size, [=] GRAFT_HOST_DEVICE(std::size_t, std::size_t i) {
      part[i] = TangentSeeds::size_of_terms(equation(i, instant));
      shares[i] = !std::isfinite(x[i]) ? HUGE_VAL : whole[i] > 0 ? part[i] / whole[i] : 0;
    });
    return find_worst(exec, shares, size);
  }

  // Moves the row by a multiple of the error, and keeps the row as it was in the error's place.
  void displace(std::size_t row, double multiple) {
    const double *u = equations.at.values.row(row);
    double *x = equations.correction, *kept = error;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      x[i] = multiple * kept[i];
      kept[i] = u[i];
    });
    equations.correct(row);
  }

  // How far the row is from where displace() found it.
  Worst displacement(std::size_t row) {
    const double *u = equations.at.values.row(row);
    double *kept = error;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) { kept[i] -= u[i]; });
    return measure(kept);
  }

  // Returns whether there are any.
  bool take_terms_as_scales() {
    const double *terms = equations.terms;
    double *kept = scales;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      kept[i] = terms[i] > TangentSeeds::least_terms ? terms[i] : 0;
    });
    return find_worst(exec, kept, size).error > 0;
  }

  // residual = weight residual +- share terms, and x = 0.
  void perturb_residual(double weight, double share, double *x) {
    const double *terms = equations.terms;
    double *r = equations.residual;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      const double random = TangentSeeds::random_factor(TangentSeeds::scramble(i));
      r[i] = weight * r[i] + share * random * terms[i];
      x[i] = 0;
    });
  }

  // At a node of a wave, all of an equation's terms may be rounding errors from its neighbours. The
  // echo is the error's own error, so error^2 / echo tells the size of what they came from. Where J
  // amplifies errors instead, it amplifies both, and the scale gains no more than it has.
  void raise_scales() {
    const Instant<TangentSeeds> instant(equations.at, {0, false, 1, echo});
    const Residual equation = equations.f;
    const double *of_error = equations.terms;
    double *raised = scales;
    exec.for_each(1, size, [=] GRAFT_HOST_DEVICE(std::size_t, std::size_t i) {
      if (raised[i] > 0 && of_error[i] > 0)
        raised[i] += of_error[i] / TangentSeeds::size_of_terms(equation(i, instant)) * of_error[i];
    });
  }

  StepEquations<Exec, Residual> &equations;
  Exec &exec;
  std::size_t size;
  double *scales, *error, *echo;
};

} // namespace graft::detail
