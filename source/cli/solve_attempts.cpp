#include "cli/solve_attempts.hpp"

#include "io/input_error.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>
#include <graft/dense.h>

#include <algorithm>
#include <cmath>

namespace graft::cli {
namespace {

// A dense LU comes first up to the one size, and is the last resort up to the other.
constexpr size_t small_system = 1000, largest_dense_system = 20000;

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

} // namespace

LinearProblem::LinearProblem(Csr<double> a, io::Array b, SolveArguments arguments)
    : a_(std::move(a)), b_(std::move(b)), arguments_(std::move(arguments)) {}

std::vector<Attempt> LinearProblem::plan() const {
  std::vector<Attempt> attempts;
  const auto add = [&](const std::string &method, std::vector<std::string> preconditioners) {
    if (!arguments_.preconditioner.empty())
      preconditioners = {arguments_.preconditioner};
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
    add(arguments_.method, {"ilu0", "jacobi", "none"});
    return attempts;
  }

  const size_t n = a_.rows;
  const bool is_lu_first =
      arguments_.preconditioner.empty() && (n <= small_system || a_.values.size() >= n * n / 10);
  if (is_lu_first)
    attempts.push_back(lu);
  if (has_positive_diagonal(a_) && find_asymmetry(a_).empty())
    add("cg", {"ilu0", "jacobi"});
  add("gmres", {"ilu0"});
  if (!is_lu_first && n <= largest_dense_system)
    attempts.push_back(lu);
  if (arguments_.preconditioner.empty())
    add("gmres", {"jacobi", "none"});
  return attempts;
}

Answer LinearProblem::solve(const Attempt &attempt) {
  Answer answer = attempt.method == "lu" ? factor() : iterate(attempt);
  answer.residual = residual_of(answer.x);
  return answer;
}

Answer LinearProblem::zero() const {
  return {{b_.rows, b_.columns, std::vector<double>(b_.values.size())}, 1, 0, GRAFT_SUCCESS};
}

Answer LinearProblem::factor() const {
  const size_t n = a_.rows;
  require_memory<Cpu>(3.0 * sizeof(double) * static_cast<double>(n * n), "the dense factors of ", n,
                      " rows");
  std::vector<double> dense(n * n);
  a_.for_each_entry([&](size_t i, size_t j, double value) { dense[i * n + j] = value; });
  Answer answer = zero();
  const gsl_matrix_const_view a = gsl_matrix_const_view_array(dense.data(), n, n);
  const gsl_matrix_const_view b = gsl_matrix_const_view_array(b_.values.data(), n, b_.columns);
  gsl_matrix_view x = gsl_matrix_view_array(answer.x.values.data(), n, b_.columns);
  // Its warnings come with a result, and are about another measure than the tolerance's.
  if (const graft_status status = graft_solve_many(&a.matrix, &b.matrix, &x.matrix);
      status != GRAFT_RELATIVE_RESIDUAL && status != GRAFT_ABSOLUTE_RESIDUAL)
    io::check(status);
  return answer;
}

Answer LinearProblem::iterate(const Attempt &attempt) {
  graft_operator *made = nullptr;
  if (!operator_) {
    const auto options = io::allocate(graft_product_options_alloc);
    io::check(
        graft_product_options_set_block_size(options.get(), arguments_.block_size.value_or(0)));
    io::check(graft_operator_from_csr(a_.rows, a_.columns, io::narrow_starts(a_).data(),
                                      a_.indices.data(), a_.values.data(), options.get(), &made));
    operator_.reset(made);
  }
  io::Handle<graft_operator> preconditioner;
  if (attempt.preconditioner != "none") {
    io::check((attempt.preconditioner == "ilu0"
                   ? graft_operator_ilu0
                   : graft_operator_block_jacobi)(operator_.get(), &made));
    preconditioner.reset(made);
  }
  const auto solver =
      io::allocate(graft_krylov_alloc, attempt.method == "cg" ? GRAFT_CG : GRAFT_GMRES,
                   operator_.get(), preconditioner.get());
  io::check(graft_krylov_set_tolerance(solver.get(), arguments_.tolerance));
  if (arguments_.max_iterations)
    io::check(graft_krylov_set_max_iterations(solver.get(), *arguments_.max_iterations));
  if (arguments_.restart)
    io::check(graft_krylov_set_restart(solver.get(), *arguments_.restart));

  Answer answer = zero();
  for (size_t j = 0; j < b_.columns; ++j) {
    const gsl_vector_const_view b =
        gsl_vector_const_view_array_with_stride(&b_.values[j], b_.columns, b_.rows);
    gsl_vector_view x = gsl_vector_view_array_with_stride(&answer.x.values[j], b_.columns, b_.rows);
    const graft_status status = graft_krylov_solve(solver.get(), &b.vector, &x.vector);
    if (status != GRAFT_NOT_CONVERGED && status != GRAFT_STAGNATION && status != GRAFT_BREAKDOWN &&
        status != GRAFT_NOT_POSITIVE_DEFINITE)
      io::check(status);
    answer.status = answer.status == GRAFT_SUCCESS ? status : answer.status;
    answer.iterations = std::max(answer.iterations, graft_krylov_iterations(solver.get()));
  }
  return answer;
}

// In long double, whose range holds the squares. NaN counts as infinite.
double LinearProblem::residual_of(const io::Array &x) const {
  long double worst = 0;
  for (size_t j = 0; j < b_.columns; ++j) {
    long double residual = 0, size = 0;
    for (size_t i = 0; i < a_.rows; ++i) {
      long double rest = b_.values[i * b_.columns + j];
      size += rest * rest;
      for (std::int64_t k = a_.starts[i]; k < a_.starts[i + 1]; ++k)
        rest -= static_cast<long double>(a_.values[k]) * x.values[a_.indices[k] * x.columns + j];
      residual += rest * rest;
    }
    if (residual != 0)
      worst = std::max(worst, std::isnan(residual) ? HUGE_VALL : std::sqrt(residual / size));
  }
  return static_cast<double>(worst);
}

} // namespace graft::cli
