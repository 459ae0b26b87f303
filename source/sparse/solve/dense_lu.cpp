// The attempt by a dense LU.
#include "sparse/solve/attempts.hpp"

#include <graft/cpu.hpp>

namespace graft::sparse {
namespace {

struct Scales {
  std::vector<double> of_rows, of_columns;
};

// Powers of two that bring the largest entry of each row and column near 1 (Ruiz's iteration).
Scales equilibrate(const Csr<double> &a) {
  Scales scales{std::vector<double>(a.rows, 1), std::vector<double>(a.rows, 1)};
  for (int sweep = 0; sweep < 20; ++sweep) {
    Scales largest{std::vector<double>(a.rows), std::vector<double>(a.rows)};
    a.for_each_entry([&](size_t i, size_t j, double value) {
      const double size = std::fabs(value) * scales.of_rows[i] * scales.of_columns[j];
      largest.of_rows[i] = std::max(largest.of_rows[i], size);
      largest.of_columns[j] = std::max(largest.of_columns[j], size);
    });
    for (const auto side : {&Scales::of_rows, &Scales::of_columns})
      for (size_t k = 0; k < a.rows; ++k)
        if ((largest.*side)[k] > 0)
          (scales.*side)[k] = std::ldexp((scales.*side)[k], -std::ilogb((largest.*side)[k]) / 2);
  }
  return scales;
}

Answer solve_scaled(const SparseSystem &problem, const std::vector<double> &row_scales) {
  const size_t n = problem.a.rows, sides = problem.b.columns;
  std::vector<double> a(n * n), b(n * sides);
  problem.a.for_each_entry(
      [&](size_t i, size_t j, double value) { a[i * n + j] = value * row_scales[i]; });
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < sides; ++j)
      b[i * sides + j] = problem.b(i, j) * row_scales[i];
  Answer answer{std::vector<double>(n * sides)};
  try {
    problem.backend.solve_dense(
        {{a.data(), n, n}, {b.data(), n, sides}, {answer.x.data(), n, sides}});
  } catch (const Error &error) {
    const graft_status status = error.status();
    // These two warnings are about another measure than the tolerance's.
    if (status == GRAFT_RELATIVE_RESIDUAL || status == GRAFT_ABSOLUTE_RESIDUAL)
      return answer;
    if (status != GRAFT_INACCURATE && status != GRAFT_SINGULAR && status != GRAFT_NUMERICAL_FAILURE)
      throw;
    answer.status = status;
    answer.cause = error.what();
  }
  return answer;
}

// Scaled rows give better pivots, but they hide what the dense solver can use, such as a rate
// matrix's columns that add up to zero. Scaled columns would give the same pivots, and an estimate
// of the error of another x.
Answer solve_scaled_or_plain(const SparseSystem &problem) {
  const size_t n = problem.a.rows;
  require_memory<Cpu>(3.0 * sizeof(double) * static_cast<double>(n * n), "the dense factors of ", n,
                      " rows");
  Answer answer = solve_scaled(problem, equilibrate(problem.a).of_rows);
  if (answer.status != GRAFT_SUCCESS)
    if (Answer plain = solve_scaled(problem, std::vector<double>(n, 1));
        plain.status == GRAFT_SUCCESS)
      return plain;
  if (answer.status != GRAFT_SUCCESS && answer.status != GRAFT_INACCURATE)
    throw Error(answer.status, answer.cause);
  return answer;
}

} // namespace

Answer solve_by_dense_lu(const SparseSystem &problem) {
  Answer answer;
  on_root(problem.ranks, [&] { answer = solve_scaled_or_plain(problem); });
  return answer;
}

} // namespace graft::sparse
