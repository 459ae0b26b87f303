#include "sparse/direct/probe.hpp"

#include "sparse/direct/exact_residual.hpp"
#include "sparse/direct/null_vector.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace graft::sparse {

FactorProbe::FactorProbe(CsrView<double> a, const Equilibration &scales, InverseMap inverse)
    : a_(a), scales_(scales), inverse_(std::move(inverse)), first_(a.rows) {
  for (std::size_t j = 0; j < a.rows; ++j)
    first_[j] = (2 * scatter(j) - 0.95) * scales.columns[j];
  first_ = left_of(first_);
}

FactorProbe::Vector FactorProbe::removed_from(const Vector &v) const {
  Vector removed(v.size());
  exact_residual(a_, nullptr, v.data(), removed.data());
  inverse_(removed.data());
  for (double &entry : removed)
    entry = -entry;
  return removed;
}

FactorProbe::Vector FactorProbe::left_of(const Vector &v) const {
  Vector left = removed_from(v);
  std::transform(v.begin(), v.end(), left.begin(), left.begin(), std::minus<>());
  return left;
}

double FactorProbe::size_of(const Vector &v) const {
  Vector scaled(v.size());
  std::transform(v.begin(), v.end(), scales_.columns.begin(), scaled.begin(), std::divides<>());
  return largest_magnitude(scaled);
}

// A random vector holds about 1 / sqrt(n) of any one mode.
bool FactorProbe::is_clean() const {
  return size_of(first_) * std::sqrt(static_cast<double>(a_.rows)) <= 1e-4;
}

// One step of inverse iteration.
bool FactorProbe::is_nearly_singular() const {
  Vector v = first_;
  for (std::size_t i = 0; i < v.size(); ++i)
    v[i] = v[i] / scales_.columns[i] / scales_.rows[i];
  inverse_(v.data());
  return !(size_of(v) * 100 * DBL_EPSILON < size_of(first_));
}

// The power method, until so little is left that no slower mode can be hidden.
double FactorProbe::contraction() const {
  Vector v = first_;
  double size = size_of(v), ratio = 0, earlier_ratio = 0;
  const double negligible = 1e-6 * std::min(size, 1 / std::sqrt(static_cast<double>(a_.rows)));
  for (int step = 0; size > negligible; ++step) {
    if (std::isinf(size))
      return HUGE_VAL;
    if (step == 80 || (step >= 4 && std::min(ratio, earlier_ratio) > 0.9))
      return 1;
    v = left_of(v);
    const double next = size_of(v);
    earlier_ratio = std::exchange(ratio, next / size);
    size = next;
  }
  // Errors may fall only in every other step.
  return std::max(std::min(ratio, 0.9), std::sqrt(ratio * earlier_ratio));
}

// Where A z = t S z, G has the eigenvalue g = 1 / (1 + t). Null vectors have |t| < 1 / 64, which is
// four roundings of the diagonal.
NullSpace FactorProbe::find_null_space() const {
  Vector z = first_, rest;
  bool is_null = false;
  for (int step = 0; step < 12 && !is_null; ++step) {
    const double size = size_of(z);
    if (size < 1e-12 || std::isinf(size))
      return NullSpace::none;
    rest = removed_from(z);
    std::transform(z.begin(), z.end(), rest.begin(), z.begin(), std::minus<>());
    is_null = size_of(rest) <= size / 64 && is_null_vector(a_, scales_, z, 32);
  }
  if (!is_null && !is_null_vector(a_, scales_, z, 16))
    return NullSpace::none;
  if (is_weakly_held(a_, z))
    return NullSpace::none;
  return is_null && has_gap(std::move(rest), size_of(z)) ? NullSpace::separate : NullSpace::blurred;
}

// The power method for G^2 (I - G). Null vectors, and modes with |t| > 6, have |g^2 (1 - g)| < 1
// / 60.
bool FactorProbe::has_gap(Vector v, double null_size) const {
  for (int round = 0; round < 3; ++round) {
    const double size = size_of(v);
    if (size <= 1e-8 * null_size)
      break;
    v = removed_from(left_of(left_of(v)));
    if (!(size_of(v) <= size / 60))
      return false;
  }
  return true;
}

} // namespace graft::sparse
