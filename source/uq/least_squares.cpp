#include "uq/least_squares.hpp"

#include "core/blas_threads.hpp"
#include "core/lapack.hpp"

#include <graft/cpu.hpp>
#include <graft/linalg.hpp>

namespace graft::uq {
namespace {

// Below this, relative to its scale, a pivot is taken for a zero that rounding has hidden.
constexpr double negligible = 1e-10;

} // namespace

LeastSquares::LeastSquares(OwnedMatrix a_transposed)
    : q_transposed_(std::move(a_transposed)),
      r_transposed_(q_transposed_.rows(), q_transposed_.rows()) {
  constexpr size_t block = 64; // no less than LAPACK's own
  const size_t unknowns = q_transposed_.rows();
  const detail::Out a = detail::column_major(q_transposed_.view());
  std::vector<double> tau(unknowns);
  std::vector<double> work(block * unknowns);
  const auto room = static_cast<int>(work.size());
  const BlasCall call;
  int info = 0;
  dgeqrf_(&a.rows, &a.columns, a.data, &a.leading, tau.data(), work.data(), &room, &info);
  for (size_t i = 0; i < unknowns; ++i)
    std::copy_n(q_transposed_.row(i), i + 1, r_transposed_.row(i));
  dorgqr_(&a.rows, &a.columns, &a.columns, a.data, &a.leading, tau.data(), work.data(), &room,
          &info);
}

// A column of R is as long as A's. One that is all rounding is measured against the first.
std::optional<size_t> LeastSquares::undetermined() const {
  for (size_t i = 0; i < r_transposed_.rows(); ++i) {
    const double *column = r_transposed_.row(i);
    const double length = std::sqrt(std::inner_product(column, column + i + 1, column, 0.0));
    if (!(std::abs(column[i]) > negligible * std::max(length, std::abs(r_transposed_(0, 0)))))
      return i;
  }
  return std::nullopt;
}

OwnedMatrix LeastSquares::solve(size_t first, ConstMatrix right) const {
  Cpu cpu;
  OwnedMatrix solution(q_transposed_.rows(), right.columns);
  multiply(cpu, q_transposed_.view().block(0, first, solution.rows(), right.rows), right,
           solution.view());
  solve_lower(cpu, transposed(r_transposed_.view()), solution.view());
  return solution;
}

// Without the group g, its residuals become (I - Q_g Q_g^T)^-1 r_g.
std::vector<double> LeastSquares::leave_out(size_t first, size_t equations) const {
  Cpu cpu;
  const ConstMatrix group = q_transposed_.view().block(0, first, q_transposed_.rows(), equations);
  OwnedMatrix rest(equations, equations);
  set_identity(cpu, rest.view());
  multiply(cpu, -1, transposed(group), group, 1, rest.view());
  if (factor_cholesky(cpu, rest.view()) != 0)
    return {};
  for (size_t i = 0; i < equations; ++i)
    if (rest(i, i) * rest(i, i) < negligible)
      return {};
  std::vector<double> weights(equations);
  weights[0] = 1;
  solve_cholesky(cpu, rest.view(), as_row(weights.data(), equations));
  return weights;
}

double LeastSquares::bytes(size_t unknowns, size_t equations) {
  return sizeof(double) * static_cast<double>(unknowns) * static_cast<double>(equations + unknowns);
}

} // namespace graft::uq
