// Judges the answers of the attempts, keeps the best, and says whether it solves the system.
#pragma once

#include "sparse/solve/attempts.hpp"
#include "sparse/solve/residual.hpp"

namespace graft::sparse {

struct AttemptReport {
  Attempt attempt;
  graft_status status;
  size_t iterations;
  Residuals residuals; // the worst among the columns, or NaN without an x
  std::string text;    // such as "converged, 78 iterations, relative residual 9.11e-09"
};

// No iteration, which sees only the residual, can overrule what the LU has found out.
class Verdict {
public:
  // On the root.
  AttemptReport add(const SparseSystem &problem, const Attempt &attempt, Answer answer);
  // Whether further attempts would be of no use.
  bool is_final(double tolerance) const { return has_direct_x_ || residuals_.meet(tolerance); }

  // x = 0, for which it is empty, unless an attempt has done better.
  const Answer &best() const { return best_; }
  Residuals residuals() const { return residuals_; }
  // Throws GRAFT_INACCURATE or GRAFT_NOT_CONVERGED, with the residual and the cause or some advice.
  void require_solved(double tolerance) const;

private:
  // By the LU's estimate of the error, which a residual cannot overrule.
  bool is_accurate() const { return has_direct_x_ && best_.status == GRAFT_SUCCESS; }

  Answer best_;
  Residuals residuals_{1, 1};
  bool has_direct_x_ = false;
  std::string doubt_; // why a small residual does not make x right
};

} // namespace graft::sparse
