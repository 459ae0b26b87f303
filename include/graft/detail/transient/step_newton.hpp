// Newton's iteration on StepEquations, a row at a time, with a Jacobian that is kept while it
// serves.
#pragma once

#include <graft/detail/transient/step_error.hpp>
#include <graft/error.hpp>
#include <graft/jacobian_solver.hpp>

#include <cmath>
#include <string>
#include <utility>

namespace graft::detail {

inline std::string name_of_row(std::size_t row) {
  return row == 0 ? "the state" : join("the sensitivity to parameter ", row - 1);
}

class StepNewton {
public:
  StepNewton(JacobianSolver solver, double tolerance, int max_iterations)
      : solver_(std::move(solver)), tolerance_(tolerance), max_iterations_(max_iterations) {}

  // An earlier step's Jacobian may lead the iteration astray, so a failure with one is not final.
  template <class Equations>
  StepReport solve(Equations &equations) {
    StepReport report;
    if (std::fabs(equations.at.shift - updated_shift_) <= updated_shift_ / 5) {
      try {
        solve_rows(equations, false, report);
        return report;
      } catch (const Error &) {
        if (!solver_.update)
          throw;
      }
    }
    solve_rows(equations, true, report);
    return report;
  }

private:
  static constexpr double slow_gain = 0.1, idle_gain = 0.99; // of the error
  static constexpr double largest_error = 1e-6;
  static constexpr int most_idle_iterations = 3;

  template <class Equations>
  void solve_rows(Equations &equations, bool starts_with_update, StepReport &report) {
    // What is left from a failure is not to be used again.
    double shift = std::exchange(updated_shift_, 0);
    bool is_settled = false; // whether the Jacobian is that of the converged state
    const StepJacobian jacobian = equations.jacobian();
    for (std::size_t row = 0; row < equations.last.rows; ++row) {
      const auto solve_for = [&](double *x, bool is_slow) {
        if (std::exchange(starts_with_update, false) || (is_slow && !is_settled)) {
          is_settled = row > 0;
          shift = jacobian.shift;
          if (solver_.update) {
            solver_.update(jacobian);
            ++report.jacobian_updates;
          }
        }
        solver_.solve(jacobian, equations.residual, x);
        if (x == equations.correction)
          ++(row == 0 ? report.iterations : report.sensitivity_iterations);
      };
      equations.begin(row);
      converge(equations, row, solve_for, 1); // or changes below the tolerance would be lost
      make_accurate(equations, row, solve_for);
    }
    updated_shift_ = shift;
  }

  // Beside fast rates that cancel, a slow one hardly shows in the residual. So the error itself is
  // estimated, with the worst of rounding. That may cancel too, as it does in a flux that two
  // equations share, and a second solution from another start shows whether it has.
  template <class Equations, class Solve>
  void make_accurate(Equations &equations, std::size_t row, Solve solve_for) const {
    StepError error(equations);
    const auto estimate = [&] {
      return error.estimate([&](double *x) { solve_for(x, false); }, tolerance_, goal());
    };
    if (estimate().error <= goal())
      return;
    refine(equations, error, row, solve_for);
    Worst worst = estimate();
    if (worst.error <= goal())
      return;
    if (std::isfinite(worst.error)) {
      error.displace(row, std::fmin(100, 1000 * largest_error / worst.error));
      refine(equations, error, row, solve_for);
      worst = error.displacement(row);
    }
    if (worst.error > std::fmax(largest_error, goal()))
      throw Error(GRAFT_INACCURATE, "the Jacobian is so nearly singular that ", name_of_row(row),
                  " is uncertain by ", worst.error, " of the terms in equation ", worst.index,
                  ". Try a shorter step");
  }

  double goal() const { return 100 * tolerance_; }

  // Iterates until the corrections are small or stop falling.
  template <class Equations, class Measure, class Solve>
  void refine(Equations &equations, Measure &error, std::size_t row, Solve solve_for) const {
    double change = HUGE_VAL, least = HUGE_VAL;
    bool is_slow = false;
    for (int done = 0, idle = 0;
         change > goal() && idle < most_idle_iterations && done < max_iterations_; ++done) {
      if (std::isinf(equations.evaluate(row, false).error))
        break;
      solve_for(equations.correction, is_slow);
      const double previous = std::exchange(change, error.measure(equations.correction).error);
      equations.correct(row);
      // A new Jacobian is too costly for what may be rounding.
      is_slow = change > slow_gain * previous && change > largest_error / 10;
      idle = change < idle_gain * least ? 0 : idle + 1;
      least = idle == 0 ? change : least;
    }
    converge(equations, row, solve_for, 0);
  }

  // Iterates until the residual is small.
  template <class Equations, class Solve>
  void converge(Equations &equations, std::size_t row, Solve solve_for,
                int least_iterations) const {
    double previous = HUGE_VAL, least = HUGE_VAL;
    for (int done = 0, idle = 0;; ++done) {
      const auto [error, equation] = equations.evaluate(row, false);
      if (std::isinf(error))
        throw Error(GRAFT_NOT_FINITE, name_of_row(row),
                    " or its residual is NaN or infinite in equation ", equation, " after ", done,
                    " iterations");
      if (error == 0 || (done >= least_iterations && error <= tolerance_))
        return;
      idle = error < idle_gain * least ? 0 : idle + 1;
      if (idle >= most_idle_iterations && is_only_rounding_left(equations, row))
        return;
      if (done == max_iterations_)
        throw Error(
            GRAFT_NOT_CONVERGED, name_of_row(row), " did not converge in ", done,
            " iterations: equation ", equation, " has the relative residual ", error,
            idle < most_idle_iterations
                ? ", which is still falling"
                : ", which has stopped falling. Try a shorter step or a better solver, or "
                  "give sizes for unknowns that are near zero or lost beside constant terms");
      solve_for(equations.correction, error > slow_gain * previous);
      equations.correct(row);
      previous = error;
      least = idle == 0 ? error : least;
    }
  }

  // A solve leaves rounding errors in unknowns that should stay zero, and then their equations have
  // no other terms. So this also tries zeros in place of ever fewer of the unknowns that had them.
  template <class Equations>
  bool is_only_rounding_left(Equations &equations, std::size_t row) const {
    const auto holds = [&] { return equations.evaluate(row, true).error <= tolerance_; };
    if (holds())
      return true;
    const double largest = equations.keep_newcomers(row);
    if (largest == 0)
      return false;
    for (const double fraction : {1.0, 1e-10, 1e-20, 1e-30, 1e-50, 0.0}) {
      equations.restore_newcomers(row, fraction * largest);
      if (holds())
        return true;
    }
    return false;
  }

  JacobianSolver solver_;
  double tolerance_;
  int max_iterations_;
  double updated_shift_ = 0; // of the solver's Jacobian, or 0 if it has none to trust
};

} // namespace graft::detail
