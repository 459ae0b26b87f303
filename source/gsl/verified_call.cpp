#include "gsl/verified_call.hpp"

#include "dense/accuracy/rules.hpp"
#include "gsl/factors.hpp"
#include "gsl/residual.hpp"

#include <algorithm>

namespace graft::gsl {
namespace {

// Between the entries x of an array of Graft's and y of GSL's. Like infinities or NaN agree.
class RelativeDifference {
public:
  void add(double x, double y) {
    if (std::isfinite(x) && std::isfinite(y)) {
      gap_ = std::max(gap_, std::abs(x - y));
      size_ = std::max(size_, std::abs(y));
    } else if (x != y && !(std::isnan(x) && std::isnan(y))) {
      gap_ = infinity;
    }
    if ((x < 0 && y > 0) || (x > 0 && y < 0))
      reversed_ = std::max(reversed_, std::abs(y));
  }

  // The sign of an entry that is zero but for rounding does not count.
  void report(Comparison &found) const {
    found.difference = std::max(found.difference, gap_ == 0 ? 0 : gap_ / size_);
    found.has_other_signs = found.has_other_signs || reversed_ > least_change * size_;
  }

private:
  double gap_ = 0, size_ = 0, reversed_ = 0;
};

bool is_factorisation(MatrixOperation operation) {
  return operation == MatrixOperation::lu || operation == MatrixOperation::cholesky;
}

// Where the two triangles hold different things, each is measured by its own largest entry.
void compare_entries(const Call &ours, const Call &theirs, Comparison &found) {
  const MatrixOperation operation = ours.operation();
  const bool is_split = is_factorisation(operation) || operation == MatrixOperation::syrk ||
                        operation == MatrixOperation::syr2k;
  const bool is_diagonal_lower =
      operation != MatrixOperation::lu && ours.flags.triangle == CblasLower;
  RelativeDifference lower, rest;
  for (size_t i = 0; i < ours.c.rows; ++i)
    for (size_t j = 0; j < ours.c.columns; ++j)
      (is_split && (j < i || (j == i && is_diagonal_lower)) ? lower : rest)
          .add(ours.c(i, j), theirs.c(i, j));
  lower.report(found);
  rest.report(found);
}

// A^-1 p for a probe p, from the factors that the call has made.
std::vector<double> solve_with_factors(const Call &call) {
  const bool is_lu = call.operation() == MatrixOperation::lu;
  std::vector<double> x(call.c.rows);
  for (size_t i = 0; i < x.size(); ++i)
    x[i] = probe_entry(is_lu ? call.permutation(0, i) : i);
  Cpu cpu;
  solve_factored(cpu, call.c, is_lu, as_column(x.data(), x.size()));
  return x;
}

// The program goes on with GSL's factors, so its own solves cannot show what Graft's would do to
// them. Those of a sensitive matrix may agree to rounding, and yet give other solutions.
void compare_solutions(const Call &ours, const Call &theirs, Comparison &found) {
  const std::vector<double> x = solve_with_factors(ours), y = solve_with_factors(theirs);
  RelativeDifference solutions;
  for (size_t i = 0; i < x.size(); ++i)
    solutions.add(x[i], y[i]);
  solutions.report(found);
}

} // namespace

VerifiedCall::VerifiedCall(const Call &call) : original_(call) {
  Cpu cpu;
  if (call.a.data == call.c.data)
    original_.a = load(cpu, a_, call.a);
  if (call.b.data == call.c.data)
    original_.b = load(cpu, b_, call.b);
  if (is_product(call.operation()))
    old_c_ = load(cpu, saved_c_, call.c);
  copy_ = original_;
  copy_.c = load(cpu, c_, call.c);
  copy_.permutation = load(cpu, permutation_, call.permutation);
  copy_.sign = &sign_;
}

Comparison VerifiedCall::compare() const {
  const MatrixView<size_t> order = copy_.permutation;
  Comparison found{};
  found.has_other_pivots =
      !std::equal(order.data, order.data + order.columns, original_.permutation.data);
  found.has_other_signs = copy_.operation() == MatrixOperation::lu && sign_ != *original_.sign;
  compare_entries(copy_, original_, found);
  if (is_factorisation(copy_.operation()))
    compare_solutions(copy_, original_, found);
  found.residual = residual(copy_, old_c_);
  found.gsl_residual = residual(original_, old_c_);
  return found;
}

} // namespace graft::gsl
