// The attempts by CG and GMRES.
#include "sparse/solve/attempts.hpp"

#include "sparse/direct/exact_residual.hpp"

namespace graft::sparse {
namespace {

// Where rounding in the residual is all that keeps x from its bound, an exact residual gets it
// there.
void refine_exactly(const SparseSystem &problem, ConstMatrix b, Matrix x, KrylovLimits limits,
                    KrylovReport &report) {
  const size_t n = b.rows;
  const double wanted = 100 * limits.tolerance;
  limits.tolerance = 1e-4;
  std::vector<double> right, left, residual, change;
  const auto measure = [&] {
    exact_residual(problem.backend.matrix().rows_view(), right.data(), left.data(),
                   residual.data());
    return euclidean_length(residual) / euclidean_length(right);
  };
  on_root(problem.ranks, [&] {
    Cpu cpu;
    right = to_host(cpu, b);
    left = residual = change = to_host(cpu, x);
    measure();
  });
  constexpr int most_rounds = 6;
  for (int round = 0; round < most_rounds && (round == 0 || report.status != GRAFT_SUCCESS);
       ++round) {
    const KrylovReport step =
        problem.backend.iterate(as_column(residual.data(), n), as_column(change.data(), n), limits);
    report.iterations += step.iterations;
    if (step.status != GRAFT_SUCCESS)
      return;
    report = from_root(problem.ranks, [&] {
      std::transform(left.begin(), left.end(), change.begin(), left.begin(), Plus{});
      Cpu().copy(as_column(left.data(), n), x);
      report.residual = measure();
      // The change is right to 100 times its tolerance.
      report.error = 100 * limits.tolerance * largest_magnitude(change) / largest_magnitude(left) +
                     std::numeric_limits<double>::epsilon();
      report.status = report.error <= wanted ? GRAFT_SUCCESS : GRAFT_INACCURATE;
      return report;
    });
  }
}

} // namespace

Answer solve_by_iteration(const SparseSystem &problem, const Attempt &attempt) {
  problem.backend.set_up(attempt);
  const ConstMatrix b = problem.b;
  Answer answer;
  on_root(problem.ranks, [&] { answer.x.resize(b.rows * b.columns); });
  KrylovLimits limits = problem.limits;
  limits.max_iterations = attempt.iterations;
  limits.gives_up_early = attempt.gives_up_early;
  for (size_t j = 0; j < b.columns; ++j) {
    const size_t at = problem.ranks.is_root() ? j : 0;
    const Matrix x = Matrix(answer.x.data(), b.rows, b.columns).column(at);
    KrylovReport report = problem.backend.iterate(b.column(at), x, limits);
    const bool is_in_doubt =
        report.status == GRAFT_SUCCESS
            ? report.has_reached_rounding && report.error > 3 * limits.tolerance
            : (report.status == GRAFT_INACCURATE || report.status == GRAFT_STAGNATION) &&
                  report.error < 0.1;
    if (is_in_doubt && !report.is_singular)
      refine_exactly(problem, b.column(at), x, limits, report);
    answer.add_column(report.status, report.residual, report.error, report.is_singular);
    answer.iterations = std::max<size_t>(answer.iterations, report.iterations);
  }
  return answer;
}

} // namespace graft::sparse
