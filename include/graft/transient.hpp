// Implicit time stepping of f(du/dt, u, p, t) = 0 with the sensitivities z = du/dp, on either
// executor. Two functors give one entry each, and are templated on what they are given:
//
//   auto residual(size_t i, const At &at); // f_i, of at.rate(j), at.u(j), at.parameter(k) and
//                                          // at.time(). Its scalar is At::Scalar.
//   T initial(size_t i, Parameters<T> p);  // u_i at the start
//
// Each z solves the step's tangent residual, from Dual, by the same iteration as the state. So it
// is the derivative of the computed u, to the tolerance, however rough the linear solves are.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/copies.hpp>
#include <graft/detail/transient/dense_jacobian.hpp>
#include <graft/detail/transient/step_equations.hpp>
#include <graft/detail/transient/step_newton.hpp>

#include <array>
#include <iomanip>
#include <string>
#include <vector>

namespace graft {

// BDF2 takes its first step by backward Euler, which keeps it of second order. So it does a step
// that is over 2.4 times as long as the last two together.
enum class TimeScheme { backward_euler, bdf2 };

struct TransientOptions {
  TimeScheme scheme = TimeScheme::bdf2;
  double tolerance = 1e-12; // on each residual over the size of its terms; 100 times it on errors
  int max_iterations = 100; // in a step, for the state and for each sensitivity
  // Empty, or a typical size of each unknown. If the iteration stalls, the terms are measured with
  // these or with the largest values so far.
  std::vector<double> sizes{};
  JacobianSolver solver{}; // by default, dense LU
};

// Failures throw Error. The functors are copied into kernels, so they hold views of their data.
template <class Exec, class Residual>
class Transient {
public:
  template <class Initial>
  Transient(Exec &exec, std::size_t size, const Residual &residual, const Initial &initial,
            const std::vector<double> &parameters, double time = 0, TransientOptions options = {})
      : options_(checked(std::move(options), size, parameters, time)),
        equations_(exec, residual, parameters, options_.sizes),
        newton_(options_.solver.solve ? std::move(options_.solver)
                                      : detail::dense_jacobian_solver(exec, size),
                options_.tolerance, options_.max_iterations),
        time_(time) {
    for (std::size_t row = 0; row <= parameters.size(); ++row)
      if (const detail::Worst worst = equations_.set_initial(row, initial); worst.error > 0)
        throw Error(GRAFT_NOT_FINITE, detail::name_of_row(row),
                    " starts as NaN or infinite at unknown ", worst.index);
    equations_.accept();
  }

  // Takes one step. After any exception the solution and the time are as they were, so a shorter
  // step can be tried.
  StepReport step_to(double time) {
    const double step = time - time_;
    if (!(step > 0) || !std::isfinite(step) || !std::isfinite(1 / step))
      throw Error(GRAFT_INVALID_ARGUMENT, name_step(time), " needs a finite, positive length");
    // BDF2 is unstable beyond this growth, so it reaches past a short step or does without.
    constexpr double largest_ratio = 2.414;
    equations_.reach = step <= largest_ratio * spans_[0] ? 1 : 2;
    const double span = spans_[equations_.reach - 1];
    const bool has_history = options_.scheme == TimeScheme::bdf2 && step <= largest_ratio * span;
    const double ratio = has_history ? step / span : 0;
    equations_.at.time = time;
    equations_.at.shift = (1 + 2 * ratio) / (1 + ratio) / step;
    equations_.lag = ratio * ratio / (1 + ratio) / step;

    StepReport report;
    try {
      report = newton_.solve(equations_);
    } catch (const Error &error) {
      throw Error(error.status(), name_step(time), " failed: ", error.what());
    }
    equations_.accept();
    time_ = time;
    spans_ = {step, spans_[0] > 0 ? step + spans_[0] : 0};
    return report;
  }

  double time() const { return time_; }

  // In the executor's memory, where it stays. Row 0 is u, and row 1 + k is du/dp_k.
  ConstMatrix solution() const { return equations_.last; }

  // Copies on the host.
  std::vector<double> state() const { return to_host(0); }
  std::vector<double> sensitivity(std::size_t parameter) const {
    if (const std::size_t count = solution().rows - 1; parameter >= count)
      throw Error(GRAFT_INVALID_ARGUMENT, "there is no parameter ", parameter, " among ", count);
    return to_host(1 + parameter);
  }

private:
  static TransientOptions checked(TransientOptions options, std::size_t size,
                                  const std::vector<double> &parameters, double time) {
    const auto require = [](bool holds, const auto &...cause) {
      if (!holds)
        throw Error(GRAFT_INVALID_ARGUMENT, cause...);
    };
    require(size > 0, "there are no unknowns");
    require(std::isfinite(time), "the initial time is ", time);
    for (std::size_t k = 0; k < parameters.size(); ++k)
      require(std::isfinite(parameters[k]), "parameter ", k, " is ", parameters[k]);
    require(options.tolerance > 0 && options.tolerance < 1, "the tolerance is ", options.tolerance,
            ", expected a number between 0 and 1");
    require(options.max_iterations > 0, "the iteration limit is ", options.max_iterations,
            ", expected 1 or more");
    require(options.solver.solve || !options.solver.update, "the solver has update but no solve");
    require(options.sizes.empty() || options.sizes.size() == size, "there are ",
            options.sizes.size(), " sizes, expected ", size);
    for (const double typical : options.sizes)
      require(std::isfinite(typical) && typical >= 0, "a size is ", typical,
              ", expected a finite number of 0 or more");
    options.sizes.resize(size);
    return options;
  }

  std::string name_step(double time) const {
    return detail::join(std::setprecision(12), "the step from t = ", time_, " to ", time);
  }

  std::vector<double> to_host(std::size_t row) const {
    return detail::download(equations_.exec, solution().row(row), equations_.size);
  }

  TransientOptions options_;
  detail::StepEquations<Exec, Residual> equations_;
  detail::StepNewton newton_;
  double time_;
  std::array<double, 2> spans_{}; // of the last step and of the last two, or 0
};

} // namespace graft

GRAFT_END_EXACT
