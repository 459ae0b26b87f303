#include "sparse/solve/solver.hpp"

#include "core/failure.hpp"

namespace graft::sparse {

Verdict try_in_turn(const SparseSystem &problem, const std::vector<Attempt> &plan,
                    const std::function<void(const AttemptReport &)> &observe) {
  Verdict verdict;
  for (const Attempt &attempt : plan) {
    Answer answer;
    try {
      answer = attempt.method == Method::lu ? solve_by_dense_lu(problem)
                                            : solve_by_iteration(problem, attempt);
    } catch (...) {
      const auto [status, cause] = current_failure();
      if (plan.size() == 1 || !may_another_work(attempt, status))
        throw;
      answer = {{}, status, cause};
    }
    const bool is_final = from_root(problem.ranks, [&] {
      observe(verdict.add(problem, attempt, std::move(answer)));
      return verdict.is_final(problem.limits.tolerance);
    });
    if (is_final)
      break;
  }
  return verdict;
}

} // namespace graft::sparse
