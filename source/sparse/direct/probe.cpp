#include "sparse/direct/probe.hpp"

#include "sparse/direct/exact_residual.hpp"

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

// A stiff part that is held only by a far softer one is singular to rounding too, but its position
// matters. The mode then changes along a link that only the soft side feels.
bool FactorProbe::strains_weak_link(const Vector &z) const {
  const Vector sums = absolute_product(a_, nullptr);
  const double least = 1e-4 * largest_magnitude(z);
  for (std::size_t i = 0; i < a_.rows; ++i)
    for (std::int64_t k = a_.starts[i]; k < a_.starts[i + 1]; ++k) {
      const int j = a_.indices[k];
      const double link = std::fabs(a_.values[k]);
      if (link < 1e-9 * sums[i] && link > 1e-4 * sums[j] && std::fabs(z[i]) > least &&
          std::fabs(z[j]) > least && std::fabs(z[i] - z[j]) > 1e-5 * std::fabs(z[i]) &&
          std::fabs(entry_at(a_, j, i)) > 1e-4 * sums[j])
        return true;
    }
  return false;
}

// Where A z = t S z, G has the eigenvalue g = 1 / (1 + t). Null vectors have |t| < 1 / 64, which is
// four roundings of the diagonal. Those, and modes with |t| > 6, have |g^2 (1 - g)| < 1 / 60.
NullSpace FactorProbe::find_null_space() const {
  Vector z = first_, rest;
  for (int step = 0;; ++step) {
    const double size = size_of(z);
    if (step == 12 || size < 1e-12 || std::isinf(size))
      return NullSpace::none;
    rest = removed_from(z);
    const bool is_null = size_of(rest) <= size / 64;
    std::transform(z.begin(), z.end(), rest.begin(), z.begin(), std::minus<>());
    if (is_null)
      break;
  }
  if (strains_weak_link(z))
    return NullSpace::none;
  for (int round = 0; round < 3; ++round) {
    const double size = size_of(rest);
    if (size <= 1e-8 * size_of(z))
      break;
    rest = removed_from(left_of(left_of(rest)));
    if (!(size_of(rest) <= size / 60))
      return NullSpace::blurred;
  }
  return NullSpace::separate;
}

} // namespace graft::sparse
