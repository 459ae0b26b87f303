#include "sparse/solve/solver.hpp"

#include "core/failure.hpp"

namespace graft::sparse {

Solver::Solver(const Settings &settings, const Communicator &ranks, Backend &backend, int threads)
    : settings_(settings), ranks_(ranks), backend_(backend), threads_(threads) {
  on_root(ranks, [&] { planner().require_sound(); });
}

const Survey &Solver::surveyed() {
  if (!survey_)
    survey_ = survey(backend_.matrix(), threads_);
  return *survey_;
}

Planner Solver::planner() {
  return {backend_.matrix(), surveyed(), settings_, backend_.iteration_speed()};
}

DirectSolver &Solver::analysed() {
  if (!direct_)
    direct_.emplace(backend_.matrix().rows_view(), surveyed().may_be_definite());
  return *direct_;
}

DirectSolver &Solver::factored() {
  if (!is_factored_)
    analysed().factor(surveyed().may_be_definite());
  is_factored_ = true;
  return analysed();
}

// The root makes the list.
template <class List>
std::vector<Attempt> Solver::planned(List list) {
  std::vector<Attempt> plan;
  ranks_.together([&] {
    if (ranks_.is_root())
      plan = list();
    ranks_.share(plan);
  });
  return plan;
}

Answer Solver::make(const Attempt &attempt, const SparseSystem &problem) {
  Answer answer;
  if (!attempt.is_direct()) {
    answer = solve_by_iteration(problem, attempt);
    // Factors can tell a singular matrix from an ill-conditioned one far better.
    on_root(ranks_, [&] {
      if (answer.status == GRAFT_SUCCESS && answer.is_singular && has_direct_solver() &&
          !settings_.method && !surveyed().has_null_constant)
        answer.status = GRAFT_INACCURATE;
    });
    return answer;
  }
  on_root(ranks_, [&] {
    answer = attempt.method == Method::lu ? solve_by_factors(problem, factored())
                                          : solve_by_dense_lu(problem);
    if (settings_.method && answer.status == GRAFT_SINGULAR)
      throw Error(answer.status, answer.cause);
  });
  return answer;
}

void Solver::try_in_turn(const std::vector<Attempt> &plan, const SparseSystem &problem,
                         const Observer &observe, Verdict &verdict) {
  const bool is_only =
      settings_.method == Method::lu || (settings_.method && settings_.preconditioner);
  for (const Attempt &attempt : plan) {
    if (!from_root(ranks_, [&] { return verdict.is_worthwhile(attempt); }))
      continue;
    Answer answer;
    try {
      answer = make(attempt, problem);
    } catch (...) {
      const auto [status, cause] = current_failure();
      if (is_only || !may_another_work(status))
        throw;
      answer = {{}, status, cause, 0, not_a_number, not_a_number};
    }
    if (from_root(ranks_, [&] {
          observe(attempt, answer);
          verdict.add(attempt, std::move(answer));
          return verdict.is_solved();
        }))
      successful_ = attempt;
  }
}

Verdict Solver::solve(ConstMatrix b, const Observer &observe) {
  const SparseSystem problem{b, settings_.limits, ranks_, backend_};
  Verdict verdict;
  const auto stage = [&](auto list) {
    try_in_turn(planned([&] { return verdict.is_solved() ? std::vector<Attempt>() : list(); }),
                problem, observe, verdict);
  };
  if (successful_)
    try_in_turn({*successful_}, problem, observe, verdict);
  stage([&] { return planner().first_attempts(); });
  stage([&] {
    std::optional<FactorCost> cost;
    try {
      if (has_direct_solver() && !settings_.method)
        cost = analysed().cost();
    } catch (const Error &error) {
      if (error.status() != GRAFT_NO_MEMORY)
        throw;
    }
    return planner().later_attempts(cost);
  });
  return verdict;
}

// A failure is left for the next solve, which can turn to other attempts.
void Solver::renew() {
  survey_.reset();
  is_factored_ = false;
  try {
    if (successful_ && successful_->method == Method::lu)
      on_root(ranks_, [&] { factored(); });
    else if (successful_ && !successful_->is_direct())
      backend_.set_up(*successful_);
  } catch (const Error &error) {
    if (!may_another_work(error.status()))
      throw;
  }
}

} // namespace graft::sparse
