#include "sparse/solve/verdict.hpp"

#include <iomanip>

namespace graft::sparse {
namespace {

std::string measures_of(const Answer &answer) {
  std::string text = detail::join("relative residual ", std::setprecision(3), answer.residual);
  if (std::isfinite(answer.error))
    text += detail::join(", estimated error ", std::setprecision(2), answer.error);
  return text;
}

const char *words_for(const Attempt &attempt, const Answer &answer) {
  switch (answer.status) {
  case GRAFT_SUCCESS:
    return "converged";
  case GRAFT_NOT_CONVERGED:
    return answer.iterations >= static_cast<size_t>(attempt.iterations) ? "iteration limit"
                                                                        : "too slow";
  case GRAFT_INACCURATE:
    return "inaccurate";
  case GRAFT_SINGULAR:
    return "no solution";
  case GRAFT_STAGNATION:
    return "stagnation";
  case GRAFT_NOT_POSITIVE_DEFINITE:
    return "not positive definite";
  default:
    return "breakdown";
  }
}

// By the error where both have an estimate that means something, and otherwise by the residual.
bool is_better(const Answer &a, const Answer &b) {
  if (a.error < 1 || b.error < 1)
    return a.error < 1 && !(b.error <= a.error);
  return a.residual < b.residual;
}

} // namespace

std::string describe(const Attempt &attempt, const Answer &answer) {
  if (answer.x.empty())
    return answer.cause;
  const std::string work = attempt.is_direct() ? detail::join("by ", answer.factors)
                                               : detail::join(answer.iterations, " iterations");
  return detail::join(words_for(attempt, answer), ", ", work, ", ", measures_of(answer),
                      answer.is_singular ? "; the matrix is singular" : "");
}

void Verdict::add(const Attempt &attempt, Answer answer) {
  outcomes_.push_back({attempt, answer.status});
  if (attempt.is_direct() && answer.status != GRAFT_SUCCESS && !has_direct_x_)
    doubt_ = answer.cause;
  if (answer.x.empty())
    return;
  if (answer.status == GRAFT_SUCCESS ||
      (!has_direct_x_ && (attempt.is_direct() || is_better(answer, best_))))
    best_ = std::move(answer);
  has_direct_x_ = has_direct_x_ || attempt.is_direct();
}

bool Verdict::is_worthwhile(const Attempt &attempt) const {
  if (is_solved() || (has_direct_x_ && (!attempt.is_direct() || best_.status == GRAFT_SINGULAR)))
    return false;
  return std::none_of(outcomes_.begin(), outcomes_.end(), [&](const Outcome &made) {
    return made.attempt.is_like(attempt) &&
           (made.status != GRAFT_NOT_CONVERGED || attempt.iterations <= made.attempt.iterations);
  });
}

void Verdict::require_solved(double tolerance) const {
  if (is_solved())
    return;
  const std::string measures = measures_of(best_);
  if (best_.status == GRAFT_INACCURATE)
    throw Error(GRAFT_INACCURATE, measures, "; ",
                doubt_.empty()
                    ? "the matrix is too ill-conditioned for the iterations to show that x is right"
                    : doubt_);
  throw Error(GRAFT_NOT_CONVERGED, measures, ". The tolerance is ", tolerance, "; ",
              doubt_.empty() ? "a larger restart length, iteration limit or tolerance may help"
                             : doubt_);
}

} // namespace graft::sparse
