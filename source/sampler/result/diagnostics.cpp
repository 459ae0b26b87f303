#include "sampler/result/diagnostics.hpp"

#include "sampler/result/summary.hpp"

#include <graft/view.hpp>

#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft {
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

// The error is what the stages predict, or the replicates' spread if that is larger. A few
// replicates often agree by chance, and the stages cannot show every error.
void combine_evidences(Result &result) {
  const std::vector<double> &values = result.log_evidences;
  const std::vector<double> &errors = result.log_evidence_errors;
  const auto count = static_cast<double>(values.size());
  const double largest = *std::max_element(values.begin(), values.end());
  double sum = 0;
  for (const double value : values)
    sum += std::exp(value - largest);
  const double variance = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
  result.diagnostics.log_evidence = largest + std::log(sum / count);
  result.diagnostics.log_evidence_error =
      std::fmax(std::sqrt(variance) / count, error_from_spread(values));
}

void add_r_hats(const Result &result, const Draws &draws, std::vector<double> &r_hats) {
  if (result.replicates() == 1) {
    r_hats.insert(r_hats.end(), draws.block.count, NAN);
    return;
  }
  const ConstMatrix all(draws.values.data(), result.replicates() * result.samples,
                        draws.block.count);
  const auto itself = [](size_t /*i*/, double value) { return value; };
  const std::vector<double> mean = column_means(all, itself);
  const std::vector<double> of_centre = scale_reductions(all, result.samples, itself);
  const std::vector<double> of_spread = scale_reductions(
      all, result.samples, [&](size_t i, double value) { return std::abs(value - mean[i]); });
  for (size_t i = 0; i < all.columns; ++i)
    r_hats.push_back(std::max(of_centre[i], of_spread[i]));
}

// The limits hold from 8,192 samples up. Below, they widen with the Monte Carlo error.
std::string find_disagreement(const Result &result) {
  const std::vector<double> &r_hats = result.diagnostics.r_hats;
  const double r_hat = result.diagnostics.largest_r_hat;
  const double widening = std::max(8192 / static_cast<double>(result.samples), 1.0);
  const double r_hat_limit = std::sqrt(1 + 0.01 * widening);
  const double error_limit = 0.5 * std::sqrt(widening);
  if (r_hat > r_hat_limit)
    return detail::join(
        "the replicates disagree: R-hat of ",
        result.name_of(std::find(r_hats.begin(), r_hats.end(), r_hat) - r_hats.begin()), " is ",
        r_hat, ", above ", r_hat_limit, "; raise samples");
  if (const double error = error_from_spread(result.log_evidences); error > error_limit)
    return detail::join("the replicates disagree: the log evidence has a standard error of ", error,
                        ", above ", error_limit, "; raise samples");
  return "";
}

} // namespace

// A stage's mean weight has the relative variance 1 / effective - 1 / samples if its samples are
// independent. The correlation c that the last moves left raises it by (1 + c) / (1 - c), as in an
// autoregression.
double predicted_evidence_variance(const std::vector<StageRecord> &stages, size_t samples) {
  double variance = 0;
  double c = 0;
  for (const StageRecord &stage : stages) {
    variance += (1 / stage[GRAFT_STAGE_EFFECTIVE_SAMPLES] - 1 / static_cast<double>(samples)) *
                (1 + c) / (1 - c);
    c = std::fmin(std::abs(stage[GRAFT_STAGE_CORRELATION]), 0.99);
  }
  return std::max(variance, 0.0);
}

void diagnose(Result &result) {
  Diagnostics &found = result.diagnostics = {};
  combine_evidences(result);
  for (const Draws &draws : result.posterior)
    add_r_hats(result, draws, found.r_hats);
  for (const double r_hat : found.r_hats)
    found.largest_r_hat = std::fmax(found.largest_r_hat, r_hat);
  for (const Fit &fit : result.fits)
    found.fits.push_back(summarise_fit(result, fit));
  for (const std::vector<StageRecord> &records : result.stages) {
    found.stages = std::max(found.stages, records.size());
    for (const StageRecord &record : records)
      found.non_finite += record[GRAFT_STAGE_NON_FINITE];
  }
  found.warnings = list_warnings(result);
}

void judge(Result &result) {
  diagnose(result);
  if (result.warning.empty())
    result.warning = find_disagreement(result);
}

} // namespace graft
