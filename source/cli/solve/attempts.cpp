#include "cli/solve/attempts.hpp"

#include "io/input_error.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>
#include <graft/dense.h>

#include <algorithm>
#include <cmath>

namespace graft::cli {
namespace {

// A dense LU comes first up to the one size, and is the last resort up to the other.
constexpr size_t small_system = 4000, largest_dense_system = 20000;
constexpr size_t smallest_multigrid_system = 20000;

double entry_at(const Csr<double> &a, size_t row, size_t column) {
  const auto last = a.indices.begin() + a.starts[row + 1];
  const auto found =
      std::lower_bound(a.indices.begin() + a.starts[row], last, static_cast<int>(column));
  return found != last && *found == static_cast<int>(column) ? a.values[found - a.indices.begin()]
                                                             : 0;
}

// Why CG cannot be used, or nothing. Assembly leaves rounding errors between the two triangles.
std::string find_asymmetry(const Csr<double> &a) {
  std::string fault;
  a.for_each_entry([&](size_t i, size_t j, double value) {
    const double gap = fault.empty() ? std::fabs(value - entry_at(a, j, i)) : 0;
    if (gap > 1e-10 * std::fabs(value) && gap > 1e-13 * std::sqrt(std::fabs(entry_at(a, i, i))) *
                                                    std::sqrt(std::fabs(entry_at(a, j, j))))
      fault = detail::join("entry (", i + 1, ", ", j + 1, ") differs from entry (", j + 1, ", ",
                           i + 1, ')');
  });
  return fault;
}

bool has_positive_diagonal(const Csr<double> &a) {
  for (size_t i = 0; i < a.rows; ++i)
    if (entry_at(a, i, i) <= 0)
      return false;
  return true;
}

// Multigrid goes before ILU(0) on a large matrix like that of diffusion, most of whose rows
// add up to nearly zero.
bool suits_multigrid(const Csr<double> &a) {
  if (a.rows < smallest_multigrid_system)
    return false;
  size_t balanced = 0;
  for (size_t i = 0; i < a.rows; ++i) {
    const double diagonal = entry_at(a, i, i);
    if (diagonal == 0)
      return false;
    const double sum =
        std::accumulate(a.values.begin() + a.starts[i], a.values.begin() + a.starts[i + 1], 0.0);
    balanced += std::fabs(sum) < 0.01 * std::fabs(diagonal) ? 1 : 0;
  }
  return 2 * balanced > a.rows;
}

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

} // namespace

LinearProblem::LinearProblem(Csr<double> a, io::Array b, SolveArguments arguments,
                             Iteration &iteration)
    : a_(std::move(a)), b_(std::move(b)), arguments_(std::move(arguments)), iteration_(iteration) {}

std::vector<Attempt> LinearProblem::plan() const {
  std::vector<Attempt> attempts;
  const auto add = [&](const std::string &method, std::vector<std::string> preconditioners) {
    if (!arguments_.preconditioner.empty())
      preconditioners = {arguments_.preconditioner};
    else if (preconditioners.front() == "ilu0" && suits_multigrid(a_))
      std::swap(preconditioners[0], preconditioners[1]);
    for (const std::string &preconditioner : preconditioners)
      attempts.push_back({method, preconditioner});
  };
  const Attempt lu{"lu", "none"};
  if (arguments_.method == "lu")
    return {lu};
  if (arguments_.method == "cg")
    if (const std::string fault = find_asymmetry(a_); !fault.empty())
      throw io::input_error({arguments_.matrix}, "CG needs a symmetric matrix, but ", fault,
                            "; use --method gmres");
  if (!arguments_.method.empty()) {
    add(arguments_.method, {"ilu0", "multigrid", "jacobi", "none"});
    return attempts;
  }

  const size_t n = a_.rows;
  const bool is_lu_first = arguments_.preconditioner.empty() && arguments_.schedule.empty() &&
                           (n <= small_system || a_.values.size() >= n * n / 10);
  if (is_lu_first)
    attempts.push_back(lu);
  if (has_positive_diagonal(a_) && find_asymmetry(a_).empty())
    add("cg", {"ilu0", "multigrid", "jacobi"});
  add("gmres", {"ilu0", "multigrid"});
  if (!is_lu_first && n <= largest_dense_system)
    attempts.push_back(lu);
  if (arguments_.preconditioner.empty())
    add("gmres", {"jacobi", "none"});
  return attempts;
}

Answer LinearProblem::solve(const Attempt &attempt) {
  Answer answer = attempt.method == "lu" ? factor() : iterate(attempt);
  answer.residuals = {0, 0};
  for (size_t j = 0; j < b_.columns; ++j) {
    const Residuals column = measure_residual(a_, b_, answer.x, j).sizes;
    answer.residuals = {std::max(answer.residuals.plain, column.plain),
                        std::max(answer.residuals.by_rows, column.by_rows)};
  }
  return answer;
}

Answer LinearProblem::zero() const {
  return {{b_.rows, b_.columns, std::vector<double>(b_.values.size())}, {1, 1}, 0, GRAFT_SUCCESS};
}

// Scaled rows give better pivots, but they hide what the dense solver can use, such as a rate
// matrix's columns that add up to zero. Scaled columns would give the same pivots, and an estimate
// of the error of another x.
Answer LinearProblem::factor() const {
  const size_t n = a_.rows;
  require_memory<Cpu>(3.0 * sizeof(double) * static_cast<double>(n * n), "the dense factors of ", n,
                      " rows");
  Answer answer = factor_with(equilibrate(a_).of_rows);
  if (answer.status != GRAFT_SUCCESS)
    if (Answer plain = factor_with(std::vector<double>(n, 1)); plain.status == GRAFT_SUCCESS)
      return plain;
  if (answer.status != GRAFT_SUCCESS && answer.status != GRAFT_INACCURATE)
    throw Error(answer.status, answer.cause);
  return answer;
}

Answer LinearProblem::factor_with(const std::vector<double> &row_scales) const {
  const size_t n = a_.rows;
  std::vector<double> dense(n * n), sides = b_.values;
  a_.for_each_entry(
      [&](size_t i, size_t j, double value) { dense[i * n + j] = value * row_scales[i]; });
  for (size_t k = 0; k < sides.size(); ++k)
    sides[k] *= row_scales[k / b_.columns];
  Answer answer = zero();
  const gsl_matrix_const_view a = gsl_matrix_const_view_array(dense.data(), n, n);
  const gsl_matrix_const_view b = gsl_matrix_const_view_array(sides.data(), n, b_.columns);
  gsl_matrix_view x = gsl_matrix_view_array(answer.x.values.data(), n, b_.columns);
  const graft_status status = graft_solve_many(&a.matrix, &b.matrix, &x.matrix);
  // These two warnings are about another measure than the tolerance's.
  if (status != GRAFT_RELATIVE_RESIDUAL && status != GRAFT_ABSOLUTE_RESIDUAL)
    answer.status = status;
  if (status == GRAFT_INACCURATE || status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE)
    answer.cause = graft_last_error();
  else
    io::check(answer.status);
  return answer;
}

Answer LinearProblem::iterate(const Attempt &attempt) {
  iteration_.place(a_);
  iteration_.begin(attempt);
  Answer answer = zero();
  for (size_t j = 0; j < b_.columns; ++j)
    if (const graft_status status = iterate_column(j, answer); status != GRAFT_SUCCESS)
      answer.status = status;
  return answer;
}

// Each round solves for what is left of the residual, until the rows that are small in |b| are met
// too.
graft_status LinearProblem::iterate_column(size_t column, Answer &answer) {
  constexpr int most_rounds = 5;
  const auto limit = static_cast<size_t>(arguments_.max_iterations.value_or(10000));
  const double tolerance = arguments_.tolerance;
  graft_status status = GRAFT_SUCCESS;
  size_t iterations = 0;
  for (int round = 0; round < most_rounds && status == GRAFT_SUCCESS; ++round) {
    const Residual left = measure_residual(a_, b_, answer.x, column);
    if (left.sizes.meet(tolerance))
      break;
    const Iteration::Round change = iteration_.solve(
        left.above_rounding, round == 0 ? tolerance : std::min(0.1, tolerance / left.sizes.worse()),
        limit - iterations);
    status = change.status;
    iterations += change.iterations;
    for (size_t i = 0; i < a_.rows; ++i)
      answer.x.values[i * b_.columns + column] += change.x[i];
  }
  answer.iterations = std::max(answer.iterations, iterations);
  return status;
}

} // namespace graft::cli
