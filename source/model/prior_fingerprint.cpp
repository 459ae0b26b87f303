#include "model/prior_fingerprint.hpp"

#include <numeric>

namespace graft {
namespace {

constexpr size_t median = 4;

// The part's columns are those of W and then W mean, with P = W^T W.
void describe_multivariate(const Part &part, Matrix rows) {
  const size_t n = part.parameters.size();
  const size_t length = part.linear->length;
  const ConstMatrix columns(part.linear->columns.data(), n + 1, length);
  const auto dot = [&](size_t i, const double *other) {
    return std::inner_product(other, other + length, columns.row(i), 0.0);
  };
  std::vector<double> s(n);
  std::vector<double> whitened_s(length);
  for (size_t i = 0; i < n; ++i) {
    s[i] = 1 / std::sqrt(dot(i, columns.row(i)));
    for (size_t k = 0; k < length; ++k)
      whitened_s[k] += columns(i, k) * s[i];
  }
  for (size_t i = 0; i < n; ++i) {
    const double c = dot(i, columns.row(n)) * s[i] * s[i];
    const std::array numbers{dot(i, whitened_s.data()) * s[i] * s[i], c - s[i], c, c + s[i]};
    std::copy(numbers.begin(), numbers.end(), rows.row(part.parameters[i]) + median - 2);
  }
}

} // namespace

std::vector<double> fingerprint_of_prior(const Inversion &inversion) {
  const size_t n = inversion.prior.size();
  std::vector<double> numbers(n * fingerprint_width);
  const Matrix rows(numbers.data(), n, fingerprint_width);
  std::vector<bool> is_coupled(n);
  for (const Part &part : inversion.parts) {
    for (const size_t i : part.drawn)
      is_coupled[i] = true;
    if (part.role == Part::Role::prior && part.linear)
      describe_multivariate(part, rows);
  }
  constexpr std::array<TailProbabilities, 5> levels{
      {{1e-6, 1 - 1e-6}, {0.1, 0.9}, {0.5, 0.5}, {0.9, 0.1}, {1 - 1e-6, 1e-6}}};
  for (size_t i = 0; i < n; ++i) {
    const Marginal &marginal = inversion.prior[i];
    rows(i, 0) = marginal.support().low;
    rows(i, 1) = marginal.support().high;
    const bool repeats = i > 0 && !is_coupled[i - 1] && marginal == inversion.prior[i - 1];
    for (size_t k = 0; k < levels.size() && !is_coupled[i]; ++k)
      rows(i, 2 + k) =
          repeats ? rows(i - 1, 2 + k) : marginal.transform.value(marginal.quantile(levels[k]));
  }
  return numbers;
}

// The bounds may differ by rounding, and the rest by a sliver of the width.
bool is_same_prior(const double *a, const double *b) {
  const double width = std::min(a[median] - a[median - 1], a[median + 1] - a[median]);
  for (size_t k = 0; k < fingerprint_width; ++k) {
    const double scale = width + std::min(std::abs(a[k]), std::abs(a[k] - a[median]));
    const double room = k < 2 ? 1e-12 * std::min(std::abs(a[k]), std::abs(b[k])) : 1e-4 * scale;
    if (a[k] != b[k] && !(std::abs(a[k] - b[k]) <= room))
      return false;
  }
  return true;
}

} // namespace graft
