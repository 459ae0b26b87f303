// The attempt by sparse factors.
#include "sparse/solve/attempts.hpp"

namespace graft::sparse {

Answer solve_by_factors(const SparseSystem &problem, DirectSolver &factors) {
  const ConstMatrix b = problem.b;
  Answer answer{HostArray<double>(b.rows * b.columns)};
  HostArray<double> storage(b.rows);
  const Matrix x(answer.x.data(), b.rows, b.columns), side = as_column(storage.data(), b.rows);
  for (size_t j = 0; j < b.columns; ++j) {
    Cpu().copy(b.column(j), side);
    DirectReport report = factors.solve(side.data, side.data, problem.limits.tolerance);
    Cpu().copy(side, x.column(j));
    if (answer.status == GRAFT_SUCCESS)
      answer.cause = std::move(report.cause);
    answer.add_column(report.status, report.residual, report.error, report.is_singular);
  }
  answer.factors = factors.name();
  return answer;
}

} // namespace graft::sparse
