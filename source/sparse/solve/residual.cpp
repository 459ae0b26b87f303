#include "sparse/solve/residual.hpp"

#include <cfloat>
#include <cmath>

namespace graft::sparse {
namespace {

// In long double, whose range holds the squares.
class NormRatio {
public:
  void add(long double residual, long double right) {
    residuals_ += residual * residual;
    rights_ += right * right;
  }

  double value() const {
    if (std::isnan(residuals_))
      return HUGE_VAL;
    return residuals_ == 0 ? 0 : static_cast<double>(std::sqrt(residuals_ / rights_));
  }

private:
  long double residuals_ = 0, rights_ = 0;
};

// Neumaier's sum, in which huge terms that cancel do not swallow the small ones.
class CompensatedSum {
public:
  void add(long double term) {
    const long double next = sum_ + term;
    lost_ += std::fabs(sum_) >= std::fabs(term) ? (sum_ - next) + term : (term - next) + sum_;
    sum_ = next;
  }

  long double value() const { return sum_ + lost_; }

private:
  long double sum_ = 0, lost_ = 0;
};

} // namespace

Residual measure_residual(const Csr<double> &a, ConstMatrix b, ConstMatrix x, std::size_t column) {
  NormRatio plain, by_rows;
  std::vector<double> above_rounding(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    const long double right = b(i, column);
    long double terms = 0, largest = 0;
    CompensatedSum sum;
    sum.add(right);
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const long double entry = a.values[k], term = entry * x(a.indices[k], column);
      sum.add(-term);
      terms += std::fabs(term);
      largest = std::max(largest, std::fabs(entry));
    }
    long double rest = sum.value();
    plain.add(rest, right);
    if (std::fabs(rest) <= 4 * DBL_EPSILON * terms)
      rest = 0;
    above_rounding[i] = static_cast<double>(rest);
    if (largest > 0)
      by_rows.add(rest / largest, right / largest);
  }
  return {{plain.value(), by_rows.value()}, std::move(above_rounding)};
}

} // namespace graft::sparse
