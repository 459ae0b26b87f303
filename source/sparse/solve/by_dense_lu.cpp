// The attempt by a dense LU.
#include "sparse/solve/attempts.hpp"

#include "sparse/direct/exact_residual.hpp"

#include <graft/cpu.hpp>

namespace graft::sparse {
namespace {

struct Scales {
  std::vector<double> of_rows, of_columns;
};

// Powers of two that bring the largest entry of each row and column near 1 (Ruiz's iteration).
Scales equilibrate(const Bsr<double> &a) {
  Scales scales{std::vector<double>(a.rows, 1), std::vector<double>(a.rows, 1)};
  for (int sweep = 0; sweep < 20; ++sweep) {
    Scales largest{std::vector<double>(a.rows), std::vector<double>(a.rows)};
    a.rows_view().for_each_entry([&](size_t i, size_t j, double value) {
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
  const size_t n = problem.backend.matrix().rows, sides = problem.b.columns;
  std::vector<double> a(n * n), b(n * sides);
  problem.backend.matrix().rows_view().for_each_entry(
      [&](size_t i, size_t j, double value) { a[i * n + j] = value * row_scales[i]; });
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < sides; ++j)
      b[i * sides + j] = problem.b(i, j) * row_scales[i];
  Answer answer{HostArray<double>(n * sides, 0)};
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
  const size_t n = problem.backend.matrix().rows;
  require_memory<Cpu>(3.0 * sizeof(double) * static_cast<double>(n * n), "the dense factors of ", n,
                      " rows");
  Answer answer = solve_scaled(problem, equilibrate(problem.backend.matrix()).of_rows);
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
  constexpr double promised_error = 1e-6; // by the dense solver's success
  Answer answer = solve_scaled_or_plain(problem);
  const ConstMatrix b = problem.b, x(answer.x.data(), b.rows, b.columns);
  Cpu cpu;
  std::vector<double> residual(b.rows);
  for (size_t j = 0; j < b.columns; ++j) {
    const std::vector<double> right = to_host(cpu, b.column(j)), left = to_host(cpu, x.column(j));
    exact_residual(problem.backend.matrix().rows_view(), right.data(), left.data(),
                   residual.data());
    if (largest_magnitude(left) < 0x1p-1050 && largest_magnitude(right) > 0) {
      answer.status = GRAFT_INACCURATE;
      answer.cause = "x is too small for a double";
    }
    const double length = euclidean_length(residual);
    answer.add_column(GRAFT_SUCCESS, length > 0 ? length / euclidean_length(right) : 0,
                      answer.status == GRAFT_SUCCESS ? promised_error : not_a_number, false);
  }
  // That promise is too weak for a tighter tolerance, unless the residual meets it.
  if (const double tolerance = problem.limits.tolerance; answer.status == GRAFT_SUCCESS &&
                                                         promised_error > 100 * tolerance &&
                                                         answer.residual > tolerance) {
    answer.status = GRAFT_INACCURATE;
    answer.cause = "the dense LU vouches for no smaller error";
  }
  answer.factors = "dense factors";
  return answer;
}

} // namespace graft::sparse
