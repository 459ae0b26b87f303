// The members of Result that compare its replicates.
#include "io/result/result.hpp"

#include <graft/view.hpp>

#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft::io {
namespace {

// For each parameter i, the mean of term(i, value) over some rows, which are read in their order.
// Terms are summed as differences from the first, so that a large offset costs no digits.
template <class Term>
std::vector<double> column_means(ConstMatrix rows, Term term) {
  std::vector<double> means(rows.columns);
  std::vector<double> sums(rows.columns);
  for (size_t i = 0; i < rows.columns; ++i)
    means[i] = term(i, rows(0, i));
  for (size_t j = 0; j < rows.rows; ++j)
    for (size_t i = 0; i < rows.columns; ++i)
      sums[i] += term(i, rows(j, i)) - means[i];
  for (size_t i = 0; i < rows.columns; ++i)
    means[i] += sums[i] / static_cast<double>(rows.rows);
  return means;
}

// Of quantity(i, value) for each parameter i. The rows are replicates x samples.
template <class Quantity>
std::vector<double> scale_reductions(ConstMatrix all, size_t samples, Quantity quantity) {
  const size_t replicates = all.rows / samples;
  std::vector<double> means;
  std::vector<double> variances;
  for (size_t first = 0; first < all.rows; first += samples) {
    const ConstMatrix rows = all.block(first, 0, samples, all.columns);
    const std::vector<double> mean = column_means(rows, quantity);
    const std::vector<double> variance = column_means(
        rows, [&](size_t i, double value) { return std::pow(quantity(i, value) - mean[i], 2); });
    means.insert(means.end(), mean.begin(), mean.end());
    variances.insert(variances.end(), variance.begin(), variance.end());
  }
  const double unbiased = 1 - 1 / static_cast<double>(samples);
  std::vector<double> factors(all.columns);
  for (size_t i = 0; i < all.columns; ++i) {
    const double within = gsl_stats_mean(&variances[i], all.columns, replicates) / unbiased;
    const double between = gsl_stats_variance(&means[i], all.columns, replicates);
    factors[i] = std::sqrt(unbiased + (between > 0 ? between / within : 0));
  }
  return factors;
}

// The standard error of the mean. NaN for one value.
double error_from_spread(const std::vector<double> &values) {
  if (values.size() == 1)
    return NAN;
  return gsl_stats_sd(values.data(), 1, values.size()) /
         std::sqrt(static_cast<double>(values.size()));
}

} // namespace

// A few replicates often agree by chance, and the stages cannot show every error.
double Result::log_evidence_error() const {
  const double variance = std::inner_product(log_evidence_errors.begin(), log_evidence_errors.end(),
                                             log_evidence_errors.begin(), 0.0);
  return std::fmax(std::sqrt(variance) / static_cast<double>(replicates()),
                   error_from_spread(log_evidences));
}

std::vector<double> Result::r_hats(const Draws &draws) const {
  std::vector<double> worse(draws.block.count, NAN);
  if (replicates() == 1)
    return worse;
  const ConstMatrix all(draws.values.data(), replicates() * samples, draws.block.count);
  const auto itself = [](size_t /*i*/, double value) { return value; };
  const std::vector<double> mean = column_means(all, itself);
  const std::vector<double> of_centre = scale_reductions(all, samples, itself);
  const std::vector<double> of_spread = scale_reductions(
      all, samples, [&](size_t i, double value) { return std::abs(value - mean[i]); });
  for (size_t i = 0; i < worse.size(); ++i)
    worse[i] = std::max(of_centre[i], of_spread[i]);
  return worse;
}

std::pair<double, std::string> Result::worst_r_hat() const {
  std::pair<double, std::string> worst{NAN, ""};
  for (const Draws &draws : posterior) {
    const std::vector<double> values = r_hats(draws);
    for (size_t index = 0; index < values.size(); ++index)
      if (!(values[index] <= worst.first))
        worst = {values[index], detail::join(draws.block.name, '[', index, ']')};
  }
  return worst;
}

// The limits hold from 8,192 samples up. Below, they widen with the Monte Carlo error.
void Result::compare_replicates() {
  if (!warning.empty())
    return;
  const double widening = std::max(8192 / static_cast<double>(samples), 1.0);
  const double r_hat_limit = std::sqrt(1 + 0.01 * widening);
  const double error_limit = 0.5 * std::sqrt(widening);
  if (const auto [value, name] = worst_r_hat(); value > r_hat_limit)
    warning = detail::join("the replicates disagree: R-hat of ", name, " is ", value, ", above ",
                           r_hat_limit, "; raise samples");
  else if (const double error = error_from_spread(log_evidences); error > error_limit)
    warning = detail::join("the replicates disagree: the log evidence has a standard error of ",
                           error, ", above ", error_limit, "; raise samples");
}

} // namespace graft::io
