#include "sparse/solve/plan.hpp"

#include "sparse/matrix/fronts.hpp"

#include <cmath>

namespace graft::sparse {
namespace {

using Attempts = std::vector<Attempt>;
using P = Preconditioner;

constexpr size_t smallest_iterative_system =
    1500; // factors are quicker below it, whatever they fill
constexpr size_t small_dense_system = 800, largest_dense_system = 20000;
// A preconditioner that suits the matrix needs no more than this.
constexpr int quick_iterations = 100;

bool is_nearly_full(const Survey &survey) {
  return survey.entries >= survey.rows * survey.rows / 10;
}

// The likeliest first.
std::vector<P> rank_preconditioners(const Planner &plan) {
  const Survey &survey = plan.survey;
  if (plan.settings.preconditioner)
    return {*plan.settings.preconditioner};
  if (survey.rows < smallest_iterative_system && plan.settings.node_size == 0)
    return {P::ilu0, P::multigrid, P::jacobi, P::none};
  if (survey.heavy > 0.95 && !survey.has_zero_diagonal)
    return {P::jacobi, P::ilu0, P::multigrid, P::none};
  // Beyond this skew the mesh does not resolve the advection.
  if (plan.settings.node_size > 0 || (!survey.has_zero_diagonal && survey.skew < 0.25 &&
                                      (survey.balanced > 0.5 || survey.diffusive > 0.9)))
    return {P::multigrid, P::ilu0, P::jacobi, P::none};
  return {P::ilu0, P::multigrid, P::jacobi, P::none};
}

Method best_method(const Survey &survey) {
  return survey.may_be_definite() ? Method::cg : Method::gmres;
}

// The iterations that fit in some seconds, by a model of one core.
double iterations_in(const Planner &plan, Method method, P preconditioner, double seconds) {
  const auto entries = static_cast<double>(plan.survey.entries),
             rows = static_cast<double>(plan.survey.rows);
  const double set_up = (preconditioner == P::multigrid ? 100e-9 : 50e-9) * entries;
  const double step = (preconditioner == P::multigrid ? 6e-9
                       : preconditioner == P::ilu0    ? 3e-9
                                                      : 1e-9) *
                          entries +
                      (method == Method::gmres ? 25e-9 : 5e-9) * rows;
  return (seconds - set_up / std::sqrt(plan.iteration_speed)) * plan.iteration_speed / step;
}

// With as many iterations as the settings allow.
void add_in_full(const Planner &plan, Method method, size_t count, Attempts &attempts) {
  std::vector<P> ranked = rank_preconditioners(plan);
  ranked.resize(std::min(count, ranked.size()));
  for (const P preconditioner : ranked)
    attempts.push_back({method, preconditioner, plan.settings.limits.max_iterations, true});
}

void add_all_iterations(const Planner &plan, Attempts &attempts) {
  if (plan.survey.may_be_definite())
    add_in_full(plan, Method::cg, 3, attempts);
  add_in_full(plan, Method::gmres, 4, attempts);
}

Attempts patient_at_last(Attempts attempts) {
  attempts.back().gives_up_early = false;
  return attempts;
}

} // namespace

void Planner::require_sound() const {
  if (settings.method == Method::lu && settings.has_schedule)
    throw Error(GRAFT_INVALID_ARGUMENT, "a schedule is for CG and GMRES, and not for LU");
  if (settings.method == Method::cg && !survey.asymmetry.empty())
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "CG needs a symmetric matrix, but ", survey.asymmetry,
                "; use the method gmres");
}

Attempts Planner::first_attempts() const {
  const bool is_dense =
      has_direct_solver()
          ? is_nearly_full(survey) && survey.rows > 1000 && settings.limits.tolerance >= 1e-8
          : is_nearly_full(survey) || survey.rows <= smallest_iterative_system;
  Attempts attempts;
  if (settings.method == Method::lu)
    return {{is_dense || !has_direct_solver() ? Method::dense_lu : Method::lu}};
  if (settings.method) {
    add_in_full(*this, *settings.method, 4, attempts);
    return patient_at_last(attempts);
  }
  if (settings.preconditioner || settings.has_schedule) {
    add_all_iterations(*this, attempts);
    return attempts;
  }
  // The dense solver also keeps the small entries of a small rate matrix's solution.
  if (is_dense ||
      (is_nearly_full(survey) && survey.rows <= 64 && settings.limits.tolerance >= 1e-8))
    return {{Method::dense_lu}};
  // Rows this short belong to chains and trees, which do not fill.
  if (survey.rows < smallest_iterative_system || survey.entries < 4 * survey.rows ||
      survey.has_zero_diagonal)
    return {};
  const Attempt likeliest{best_method(survey), rank_preconditioners(*this)[0],
                          std::min(quick_iterations, settings.limits.max_iterations), true};
  const bool is_sure =
      likeliest.preconditioner == P::jacobi ||
      (likeliest.preconditioner == P::multigrid && survey.skew < 0.05 && survey.diffusive > 0.9);
  if (is_sure)
    return {likeliest};
  // Otherwise it must cost little beside the factors, or beside merely ordering them.
  const double width = Fronts(a).width,
               flops = 4 * std::pow(width, 3) + 20 * width * static_cast<double>(survey.rows);
  const double seconds = flops / (survey.may_be_definite() ? 25e9 : 10e9);
  if (iterations_in(*this, likeliest.method, likeliest.preconditioner, seconds / 2) >
      quick_iterations)
    return {likeliest};
  return {};
}

Attempts Planner::later_attempts(std::optional<FactorCost> cost) const {
  if (settings.method)
    return {};
  Attempts attempts;
  const bool is_free = !settings.preconditioner && !settings.has_schedule;
  // Iterations that fail must not add much to the time of the factors.
  if (cost && is_free && cost->seconds > 0.01 &&
      cost->bytes <= static_cast<double>(Cpu::memory_limit())) {
    const Method method = best_method(survey);
    double seconds = cost->seconds / 3;
    for (const P preconditioner : rank_preconditioners(*this)) {
      const double count = iterations_in(*this, method, preconditioner, seconds);
      if (count >= quick_iterations && attempts.size() < 2)
        attempts.push_back(
            {method, preconditioner,
             static_cast<int>(std::min<double>(count, settings.limits.max_iterations)), true});
      seconds /= 2;
    }
  }
  if (cost)
    attempts.push_back({Method::lu});
  if (survey.rows <= small_dense_system)
    attempts.push_back({Method::dense_lu});
  if (is_free)
    add_all_iterations(*this, attempts);
  if (!cost && survey.rows > small_dense_system && survey.rows <= largest_dense_system)
    attempts.push_back({Method::dense_lu});
  return attempts;
}

bool may_another_work(graft_status status) {
  return status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE ||
         status == GRAFT_NO_MEMORY || status == GRAFT_NOT_FINITE;
}

} // namespace graft::sparse
