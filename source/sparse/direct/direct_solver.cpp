#include "sparse/direct/direct_solver.hpp"

#include "sparse/direct/exact_residual.hpp"
#include "sparse/direct/refinement.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cmath>

namespace graft::sparse {
namespace {

void require_factored(const Factorisation &factors) {
  if (!factors.is_factored())
    throw Error(GRAFT_INVALID_ARGUMENT, "the direct solver holds no factors");
}

} // namespace

DirectSolver::DirectSolver(CsrView<double> a, bool may_be_definite) {
  if (a.rows == 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "the matrix has no rows");
  factors_ = std::make_unique<Factorisation>(a, may_be_definite);
}

DirectSolver::~DirectSolver() = default;
DirectSolver::DirectSolver(DirectSolver &&) noexcept = default;
DirectSolver &DirectSolver::operator=(DirectSolver &&) noexcept = default;

FactorCost DirectSolver::cost() const { return factors_->library().cost(); }

const char *DirectSolver::name() const { return factors_->library().name(); }

void DirectSolver::factor(bool may_be_definite) { factors_->factor(may_be_definite); }

bool DirectSolver::is_singular() const { return factors_->null_space() == NullSpace::separate; }

void DirectSolver::apply(const double *b, double *x) {
  require_factored(*factors_);
  if (x != b)
    std::copy_n(b, factors_->matrix().rows, x);
  factors_->apply(x);
}

DirectReport DirectSolver::solve(const double *b, double *x, double tolerance) {
  require_factored(*factors_);
  std::vector<double> right(b, b + factors_->matrix().rows);
  const double largest = largest_magnitude(right);
  if (std::isinf(largest))
    throw Error(GRAFT_NOT_FINITE, "b has an entry that is not finite");
  if (largest == 0) {
    std::fill_n(x, right.size(), 0.0);
    return {GRAFT_SUCCESS, 0, 0, is_singular(), ""};
  }
  RefinedSolution best = solve_and_refine(*factors_, right, tolerance);
  // No factors improve an x that is right to rounding. After stable ones, others seldom do better,
  // so large systems get one more try.
  for (int retries = 0; best.report.status == GRAFT_INACCURATE && best.report.error > 1e-15;
       ++retries) {
    if ((retries > 0 && best.is_backward_stable && cost().seconds > 0.005) ||
        !factors_->factor_more_safely())
      break;
    RefinedSolution next = solve_and_refine(*factors_, right, tolerance);
    if (next.report.status != GRAFT_INACCURATE || next.report.error < best.report.error)
      best = std::move(next);
  }
  std::copy(best.x.begin(), best.x.end(), x);
  return best.report;
}

} // namespace graft::sparse
