// What is known of the error in one lane's x, and what to do about it. error_control.hpp gathers
// the measurements. A weighted residual is S (b - A x) over the size of a row, in the units of x.
#pragma once

#include <graft/detail/krylov/lane_norms.hpp>

#include <algorithm>

namespace graft::detail {

struct ErrorBound {
  static constexpr double unknown = std::numeric_limits<double>::infinity();
  static constexpr double allowance = 100; // the error, over the tolerance
  static constexpr int most_rounds = 8;

  // What a probe has shown of A.
  struct Sensitivity {
    double factor = unknown; // the error's largest entry, over the 2-norm of a weighted residual
    bool is_singular = false;
  };

  KrylovLimits limits;
  double epsilon;
  KrylovReport report;
  bool is_open = false; // whether x is still to be judged or corrected

  Norms x{};
  double rows = 0;             // of all ranks
  bool may_be_rounding = true; // false if the residual shows a part of b that A cannot reach
  double b = 0, residual = 0;  // weighted 2-norms
  double direct = unknown;     // the error, from a preconditioner that is near the inverse

  int rounds = 0, rounds_at_rounding = 0;
  double change = unknown, change_before = unknown; // of x, in the last two rounds
  double noise = 0; // the largest change that exceeded the one before, which only rounding explains
  double left = 0;  // of the residual that the last was given
  double residual_before = 0;

  // Of M A, from the rate at which the residual has fallen, as that of CG depends on it.
  double condition() const {
    const double rate =
        std::pow(std::min(report.residual, limits.tolerance), 1.0 / std::max(report.iterations, 1));
    return std::clamp(std::pow((1 + rate) / (1 - rate), 2), 4.0, 1000.0);
  }

  double wanted() const { return allowance * limits.tolerance * x.below; }
  bool is_at_rounding() const { return residual <= 4 * epsilon * x.two; }

  // A correction measures the error before it, except for what it left of its residual. Where that
  // residual is mostly rounding, one correction may be small by chance, so the last two count.
  double error(const Sensitivity &a) const {
    const double changes = std::max({change, change_before, noise});
    if (direct < unknown)
      return std::min(direct, std::max(changes, direct / condition()));
    // Without a bound, only a correction that began at rounding shows that no slow mode is to come.
    if (a.factor == unknown)
      return a.is_singular && rounds_at_rounding > 1 && is_at_rounding() ? changes : unknown;
    // Where rounding is likely to exceed what is wanted, small corrections are more often luck.
    if (const double exposure = a.factor * epsilon * x.two; exposure > wanted())
      return (exposure / std::sqrt(rows) > 100 * wanted() ? 30 : 1) * changes + a.factor * left;
    return std::min(a.factor * residual, change + a.factor * left);
  }

  // Closes the lane, unless another round can help.
  void judge(const Sensitivity &a) {
    const double estimate = error(a);
    report.error = estimate == 0 ? 0 : estimate / x.below;
    report.is_singular = a.is_singular;
    report.has_reached_rounding = rounds_at_rounding > 0;
    const bool is_small = report.residual <= limits.tolerance;
    // An x that has run off along a null vector drowns b in rounding.
    const bool is_lost = a.is_singular && epsilon * x.two > allowance * limits.tolerance * b;
    if (estimate <= wanted() && (is_small || (may_be_rounding && is_at_rounding())) && !is_lost)
      close(GRAFT_SUCCESS);
    else if (report.iterations >= limits.max_iterations)
      close(GRAFT_NOT_CONVERGED);
    else if (rounds == most_rounds || (rounds_at_rounding > 2 && !(change < change_before / 8)) ||
             (rounds > 1 && left > residual_before / 2 && !is_at_rounding()))
      close(is_small ? GRAFT_INACCURATE : GRAFT_STAGNATION);
  }

  void close(graft_status status) {
    report.status = status;
    is_open = false;
  }

  // For the next round, which aims at a third of what is wanted.
  KrylovLimits next_limits(const Sensitivity &a) const {
    double fall = direct < unknown     ? wanted() / (3 * direct)
                  : a.factor < unknown ? wanted() / (3 * a.factor * residual)
                                       : 2 * epsilon * x.two / residual;
    if (!is_at_rounding())
      fall = std::min(fall, limits.tolerance / (2 * report.residual));
    KrylovLimits next = limits;
    next.tolerance = std::fmax(std::fmin(fall, 0.1), 100 * epsilon);
    next.max_iterations = is_open ? limits.max_iterations - report.iterations : 0;
    return next;
  }

  void count_round(int iterations, double share_left, double largest_change) {
    ++rounds;
    report.iterations += iterations;
    change_before = change;
    change = largest_change;
    if (is_at_rounding() && rounds_at_rounding > 0 && change > change_before)
      noise = std::max(noise, change);
    rounds_at_rounding += is_at_rounding() ? 1 : 0;
    residual_before = residual;
    left = share_left * residual;
  }
};

} // namespace graft::detail
