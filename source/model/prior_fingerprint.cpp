#include "model/prior_fingerprint.hpp"

#include "model/same_score.hpp"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

#include <algorithm>

namespace graft {
namespace {

constexpr size_t first_quantile = 2, median = 4, first_density = 7;
constexpr std::array<TailProbabilities, 5> quantile_levels{
    {{1e-6, 1 - 1e-6}, {0.1, 0.9}, {0.5, 0.5}, {0.9, 0.1}, {1 - 1e-6, 1e-6}}};

void describe_multivariate(const Part &part, ConstMatrix points, Matrix rows) {
  for (size_t j = 0; j < points.rows; ++j) {
    const double log_density = part.linear_log_density(points.row(j));
    for (const size_t i : part.parameters)
      rows(i, first_density + j) = log_density;
  }
}

// draws x the part's parameters. It is empty if the model fails, or needs an unknown parameter.
std::vector<double> fixed_draws(const Part &part, ConstMatrix points) {
  constexpr size_t draws = 1024;
  const size_t n = part.parameters.size();
  std::vector<double> values(draws * n, not_a_number);
  const Matrix rows(values.data(), draws, n);
  for (size_t k = 0; k < n; ++k) {
    const size_t i = part.parameters[k];
    if (std::isnan(points(0, i)))
      return {};
    if (std::find(part.drawn.begin(), part.drawn.end(), i) == part.drawn.end())
      for (size_t j = 0; j < draws; ++j)
        rows(j, k) = points(j % points.rows, i);
  }
  try {
    part.user->draw_prior({0, 0, 0, Purpose::model_prior}, 0, rows);
  } catch (const Error &) {
    return {}; // which must not cost a finished run its samples
  }
  return values;
}

void describe_draws(const Part &part, ConstMatrix points, Matrix rows) {
  std::vector<double> values = fixed_draws(part, points);
  if (values.empty() || values != fixed_draws(part, points))
    return;
  const size_t n = part.parameters.size();
  for (size_t k = 0; k < n; ++k) {
    const size_t i = part.parameters[k];
    if (std::find(part.drawn.begin(), part.drawn.end(), i) == part.drawn.end())
      continue;
    gsl_sort(&values[k], n, values.size() / n);
    for (size_t level = 0; level < quantile_levels.size(); ++level)
      rows(i, first_quantile + level) = gsl_stats_quantile_from_sorted_data(
          &values[k], n, values.size() / n, quantile_levels[level].below);
  }
}

} // namespace

std::vector<double> fingerprint_of_prior(const Inversion &inversion, ConstMatrix points) {
  const size_t n = inversion.prior.size();
  std::vector<double> numbers(n * fingerprint_width);
  const Matrix rows(numbers.data(), n, fingerprint_width);
  std::vector<bool> is_coupled(n);
  for (const Part &part : inversion.parts) {
    for (const size_t i : part.drawn)
      is_coupled[i] = true;
    if (part.role == Part::Role::prior && points.rows != 0)
      (part.linear ? describe_multivariate : describe_draws)(part, points, rows);
  }
  for (size_t i = 0; i < n; ++i) {
    const Marginal &marginal = inversion.prior[i];
    rows(i, 0) = marginal.support().low;
    rows(i, 1) = marginal.support().high;
    const bool repeats = i > 0 && !is_coupled[i - 1] && marginal == inversion.prior[i - 1];
    for (size_t k = 0; k < quantile_levels.size() && !is_coupled[i]; ++k)
      rows(i, first_quantile + k) =
          repeats ? rows(i - 1, first_quantile + k)
                  : marginal.transform.value(marginal.quantile(quantile_levels[k]));
  }
  return numbers;
}

// The bounds may differ by rounding, and the quantiles by a sliver of the width.
bool is_same_prior(const double *a, const double *b) {
  const double width = std::min(a[median] - a[median - 1], a[median + 1] - a[median]);
  for (size_t k = 0; k < first_density; ++k) {
    const double scale = width + std::min(std::abs(a[k]), std::abs(a[k] - a[median]));
    const double room =
        k < first_quantile ? 1e-12 * std::min(std::abs(a[k]), std::abs(b[k])) : 1e-4 * scale;
    if (a[k] != b[k] && !(std::abs(a[k] - b[k]) <= room))
      return false;
  }
  return std::equal(a + first_density, a + fingerprint_width, b + first_density,
                    [](double then, double now) { return is_same_score(then, now); });
}

} // namespace graft
