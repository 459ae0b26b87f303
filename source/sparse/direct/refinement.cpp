#include "sparse/direct/refinement.hpp"

#include "sparse/direct/exact_residual.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace graft::sparse {
namespace {

class Refinement {
public:
  Refinement(Factorisation &factors, const std::vector<double> &b, double tolerance)
      : factors_(factors), a_(factors.matrix()), b_(b), tolerance_(tolerance),
        is_singular_(factors.null_space() == NullSpace::separate), x_(b.size()), r_(b) {}

  RefinedSolution run() {
    const double estimate = iterate(), least = least_error(),
                 error = std::max({estimate, least, hidden_error()});
    DirectReport report{GRAFT_INACCURATE, euclidean_length(r_) / euclidean_length(b_), error,
                        is_singular_, ""};
    if (const double part = inconsistency(); part > tolerance_) {
      report.status = GRAFT_SINGULAR;
      report.error = HUGE_VAL;
      report.is_singular = true;
      report.cause = "the matrix is singular and the system has no solution";
      if (part < 1)
        report.cause += detail::join(": ", part, " of b lies outside the matrix's range");
    } else if (factors_.contraction() >= 0.9 || may_have_no_solution(report.residual)) {
      report.error = std::max(error, 1.0);
      report.cause = "the matrix is singular or too ill-conditioned for double precision, so no "
                     "digit of x is certain";
    } else if (error > 100 * tolerance_) {
      report.cause = detail::join("refinement left an estimated error of ", error,
                                  " in x, and the tolerance allows ", 100 * tolerance_);
    } else {
      report.status = GRAFT_SUCCESS;
    }
    return {std::move(x_), std::move(report), least <= 1e-13};
  }

private:
  using Vector = std::vector<double>;

  // x += M^-1 (b - A x). If each step shrinks the error by q, a correction d leaves |d| q / (1 -
  // q).
  double iterate() {
    const double enough = std::max(tolerance_, DBL_EPSILON);
    double error = HUGE_VAL, previous = HUGE_VAL, size = 0;
    const int most_steps = factors_.contraction() < 0.9 ? 100 : 5;
    for (int step = 0; step < most_steps && error > enough; ++step) {
      Vector next = correction(enough * size);
      const double change = largest_magnitude(next), ratio = change / previous;
      // The first solution may be so poor that its correction is as large.
      if (step > 2 && ratio > 0.9)
        return std::max(error, (change <= 2 * DBL_EPSILON * size ? 1 : 10) * change / size);
      std::transform(x_.begin(), x_.end(), next.begin(), next.begin(), std::plus<>());
      size = largest_magnitude(next);
      if (std::isinf(size) || size == 0)
        return HUGE_VAL;
      x_ = std::move(next);
      exact_residual(a_, b_.data(), x_.data(), r_.data());
      if (step > 0) {
        const double q = std::min(std::max(2 * ratio, factors_.contraction()), 0.9);
        error = std::max(change / size * std::max(q / (1 - q), 0.1), DBL_EPSILON / 2);
      }
      previous = change;
    }
    return error;
  }

  // Shifted factors magnify the part of r outside A's range into a null vector. M^-1 A shrinks that
  // at least 64 times and keeps the rest, so it is applied until little changes.
  Vector correction(double negligible) {
    Vector d = r_;
    factors_.apply(d.data());
    for (int pass = 0; is_singular_ && pass < 16 && largest_magnitude(d) > negligible; ++pass) {
      Vector kept(d.size());
      exact_residual(a_, nullptr, d.data(), kept.data());
      factors_.apply(kept.data());
      for (std::size_t i = 0; i < d.size(); ++i) {
        kept[i] = -kept[i];
        d[i] -= kept[i];
      }
      d.swap(kept);
      if (largest_magnitude(kept) <= largest_magnitude(d))
        break;
    }
    return d;
  }

  // |r_i| <= sum_j |a_ij| max|x - exact|, whatever the factors say.
  double least_error() const {
    if (is_singular_)
      return 0;
    const double worst = largest_magnitude(by_rows(r_));
    return worst > 0 && std::isfinite(worst) ? worst / largest_magnitude(x_) : worst;
  }

  // Corrections cannot show an error that is lost in the rounding of r, which is about
  // epsilon (|r| + epsilon |A| |x|), or in a small row that they leave unsolved. That matters only
  // if the unknowns have very different units.
  double hidden_error() {
    const Vector &units = factors_.scales().columns;
    double scaled_size = 0;
    for (std::size_t j = 0; j < x_.size(); ++j)
      scaled_size = std::max(scaled_size, std::fabs(x_[j]) / units[j]);
    const double size = largest_magnitude(x_);
    if (is_singular_ || factors_.is_cholesky() ||
        scaled_size * largest_magnitude(units) <= 1e8 * size)
      return 0;
    Vector noise = absolute_product(a_, x_.data());
    for (std::size_t i = 0; i < noise.size(); ++i) {
      const double rest = std::fabs(r_[i]), terms = noise[i];
      const bool is_unsolved = rest > std::max(tolerance_, 8 * DBL_EPSILON) * terms;
      noise[i] =
          (is_unsolved ? rest : DBL_EPSILON * (rest + DBL_EPSILON * terms)) * (4 * scatter(i) - 2);
    }
    factors_.apply(noise.data());
    return largest_magnitude(noise) / size;
  }

  // Refinement can converge to the huge x with which a singular matrix's rounding errors answer a
  // system with no solution. Only the residual shows it.
  bool may_have_no_solution(double residual) const {
    const NullSpace found = factors_.null_space();
    return (found == NullSpace::floating && residual > tolerance_) ||
           (found == NullSpace::blurred && residual > 100 * tolerance_);
  }

  // The part of b outside A's range is S M^-1 r, less what rounding explains. It is measured with
  // scaled rows too, since huge rows of b would hide the others.
  double inconsistency() {
    if (factors_.shift().empty())
      return 0;
    for (std::size_t i = 0; i < b_.size(); ++i)
      if (b_[i] != 0 && std::all_of(a_.values + a_.starts[i], a_.values + a_.starts[i + 1],
                                    [](double entry) { return entry == 0; }))
        return HUGE_VAL;
    if (!is_singular_)
      return 0;
    Vector outside = r_;
    factors_.apply(outside.data());
    const Vector terms = absolute_product(a_, x_.data());
    for (std::size_t i = 0; i < outside.size(); ++i)
      outside[i] =
          std::max(std::fabs(factors_.shift()[i] * outside[i]) - 4 * DBL_EPSILON * terms[i], 0.0);
    const double plain = euclidean_length(outside) / euclidean_length(b_);
    return std::max(plain, euclidean_length(by_rows(outside)) / euclidean_length(by_rows(b_)));
  }

  Vector by_rows(const Vector &v) const {
    Vector scaled = absolute_product(a_, nullptr);
    for (std::size_t i = 0; i < v.size(); ++i)
      scaled[i] = v[i] == 0 ? 0 : v[i] / scaled[i];
    return scaled;
  }

  Factorisation &factors_;
  const CsrView<double> a_;
  const Vector &b_;
  const double tolerance_;
  const bool is_singular_;
  Vector x_, r_;
};

} // namespace

RefinedSolution solve_and_refine(Factorisation &factors, const std::vector<double> &b,
                                 double tolerance) {
  return Refinement(factors, b, tolerance).run();
}

} // namespace graft::sparse
