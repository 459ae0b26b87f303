#include "sparse/solve/verdict.hpp"

#include <iomanip>

namespace graft::sparse {
namespace {

Residuals worst_residuals(const SparseSystem &problem, const std::vector<double> &x) {
  const ConstMatrix b = problem.b;
  Residuals worst{0, 0};
  for (size_t j = 0; j < b.columns; ++j) {
    const Residuals column = measure_residual(problem.a, b, {x.data(), b.rows, b.columns}, j).sizes;
    worst = {std::max(worst.plain, column.plain), std::max(worst.by_rows, column.by_rows)};
  }
  return worst;
}

std::string describe(Residuals residuals, double tolerance) {
  const auto digits = std::setprecision(3);
  std::string text = detail::join("relative residual ", digits, residuals.plain);
  if (!residuals.meet(tolerance) && residuals.worse() > residuals.plain)
    text += detail::join(", but ", digits, residuals.by_rows, " with each row scaled to 1");
  return text;
}

struct Finding {
  graft_status status;
  const char *words;
};

// Of a method that ended with this status, and has not met the tolerance.
Finding shortfall_of(graft_status status) {
  switch (status) {
  case GRAFT_SUCCESS:
    return {GRAFT_STAGNATION, "limited by rounding"};
  case GRAFT_NOT_CONVERGED:
    return {status, "iteration limit"};
  case GRAFT_INACCURATE:
    return {status, "inaccurate"};
  case GRAFT_STAGNATION:
    return {status, "stagnation"};
  case GRAFT_NOT_POSITIVE_DEFINITE:
    return {status, "not positive definite"};
  default:
    return {status, "breakdown"};
  }
}

} // namespace

AttemptReport Verdict::add(const SparseSystem &problem, const Attempt &attempt, Answer answer) {
  const bool is_direct = attempt.method == Method::lu;
  if (answer.x.empty()) {
    if (is_direct && answer.status == GRAFT_SINGULAR)
      doubt_ = "the matrix is singular";
    return {attempt, answer.status, 0, {not_a_number, not_a_number}, answer.cause};
  }
  if (answer.status == GRAFT_INACCURATE)
    doubt_ = answer.cause;

  const double tolerance = problem.limits.tolerance;
  const Residuals residuals = worst_residuals(problem, answer.x);
  Finding finding = shortfall_of(answer.status);
  if (residuals.meet(tolerance))
    finding = doubt_.empty() ? Finding{GRAFT_SUCCESS, "converged"} : shortfall_of(GRAFT_INACCURATE);
  else if (is_direct && answer.status == GRAFT_SUCCESS)
    finding = {GRAFT_SUCCESS, "right to rounding"};
  const std::string steps = is_direct ? "" : detail::join(answer.iterations, " iterations, ");
  AttemptReport report{attempt, finding.status, answer.iterations, residuals,
                       detail::join(finding.words, ", ", steps, describe(residuals, tolerance))};

  if (is_direct || residuals.worse() < residuals_.worse()) {
    best_ = std::move(answer);
    residuals_ = residuals;
    has_direct_x_ = is_direct;
  }
  return report;
}

void Verdict::require_solved(double tolerance) const {
  const bool is_met = residuals_.meet(tolerance);
  if (is_accurate() || (is_met && doubt_.empty()))
    return;
  const std::string residual = describe(residuals_, tolerance);
  if (is_met || best_.status == GRAFT_INACCURATE)
    throw Error(GRAFT_INACCURATE, residual, ", but ", doubt_);
  throw Error(GRAFT_NOT_CONVERGED, residual, ". The tolerance is ", tolerance, "; ",
              doubt_.empty() ? "a larger restart length, iteration limit or tolerance may help"
                             : doubt_);
}

} // namespace graft::sparse
