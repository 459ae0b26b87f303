// The attempts by CG and GMRES.
#include "sparse/solve/attempts.hpp"

#include "sparse/solve/residual.hpp"

namespace graft::sparse {
namespace {

// Each round solves for what is left of the residual, until the rows that are small in |b| are met
// too.
void iterate_column(const SparseSystem &problem, size_t column, Answer &answer) {
  constexpr int most_rounds = 5;
  const Matrix x(answer.x.data(), problem.b.rows, problem.b.columns);
  const double tolerance = problem.limits.tolerance;
  int iterations = 0;
  for (int round = 0; round < most_rounds; ++round) {
    std::vector<double> change;
    const Residuals left = from_root(problem.ranks, [&] {
      Residual residual = measure_residual(problem.a, problem.b, x, column);
      change = std::move(residual.above_rounding);
      return residual.sizes;
    });
    if (left.meet(tolerance))
      break;
    const KrylovReport report = problem.backend.iterate(
        change, {round == 0 ? tolerance : std::min(0.1, tolerance / left.worse()),
                 problem.limits.max_iterations - iterations});
    iterations += report.iterations;
    for (size_t i = 0; i < x.rows; ++i)
      x(i, column) += change[i];
    if (report.status != GRAFT_SUCCESS) {
      answer.status = report.status;
      break;
    }
  }
  answer.iterations = std::max<size_t>(answer.iterations, iterations);
}

} // namespace

Answer solve_by_iteration(const SparseSystem &problem, const Attempt &attempt) {
  problem.backend.set_up(attempt);
  Answer answer;
  on_root(problem.ranks, [&] { answer.x.resize(problem.b.rows * problem.b.columns); });
  for (size_t j = 0; j < problem.b.columns; ++j)
    iterate_column(problem, j, answer);
  return answer;
}

} // namespace graft::sparse
