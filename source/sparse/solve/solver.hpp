// Makes the attempts of a plan in turn, until one solves the system.
#pragma once

#include "sparse/solve/verdict.hpp"

namespace graft::sparse {

// All ranks call this together with the same plan. The root calls observe after each attempt, and
// gets the verdict. Throws the failure of the only attempt, or one that no other could get round.
Verdict try_in_turn(const SparseSystem &problem, const std::vector<Attempt> &plan,
                    const std::function<void(const AttemptReport &)> &observe);

} // namespace graft::sparse
