// Describes the answers of the attempts, keeps the best, and says whether it solves the system.
#pragma once

#include "sparse/solve/attempts.hpp"

namespace graft::sparse {

// Such as "converged, 78 iterations, relative residual 9.11e-09, estimated error 2.1e-08".
std::string describe(const Attempt &attempt, const Answer &answer);

// No iteration can overrule what a factorisation has found out.
class Verdict {
public:
  void add(const Attempt &attempt, Answer answer);

  bool is_solved() const { return best_.status == GRAFT_SUCCESS; }
  // Whether the attempt could change the verdict, after those that have been made.
  bool is_worthwhile(const Attempt &attempt) const;

  // x = 0, for which it is empty, unless an attempt has done better.
  const Answer &best() const { return best_; }
  // Throws GRAFT_INACCURATE or GRAFT_NOT_CONVERGED, with the measures and the cause or some advice.
  void require_solved(double tolerance) const;

private:
  struct Outcome {
    Attempt attempt;
    graft_status status;
  };

  std::vector<Outcome> outcomes_;
  Answer best_{{}, GRAFT_NOT_CONVERGED, {}, 0, 1, not_a_number};
  bool has_direct_x_ = false;
  std::string doubt_; // what a direct method had against the system
};

} // namespace graft::sparse
