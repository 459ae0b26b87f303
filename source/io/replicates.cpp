// The members of Result that compare its replicates.
#include "io/result.hpp"

#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft::io {
namespace {

// Values are replicates x samples.
double scale_reduction(const std::vector<double> &values, size_t samples) {
  std::vector<double> means;
  double within = 0;
  for (size_t first = 0; first < values.size(); first += samples) {
    means.push_back(gsl_stats_mean(&values[first], 1, samples));
    within += gsl_stats_variance_m(&values[first], 1, samples, means.back());
  }
  within /= static_cast<double>(means.size());
  const double between = gsl_stats_variance(means.data(), 1, means.size());
  return std::sqrt(1 - 1 / static_cast<double>(samples) + (between > 0 ? between / within : 0));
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

double Result::r_hat(const Draws &draws, size_t index) const {
  if (replicates() == 1)
    return NAN;
  std::vector<double> x(replicates() * samples);
  for (size_t j = 0; j < x.size(); ++j)
    x[j] = draws.values[j * draws.block.count + index];
  const double of_centre = scale_reduction(x, samples);
  const double mean = gsl_stats_mean(x.data(), 1, x.size());
  for (double &value : x)
    value = std::abs(value - mean);
  return std::max(of_centre, scale_reduction(x, samples));
}

std::pair<double, std::string> Result::worst_r_hat() const {
  std::pair<double, std::string> worst{NAN, ""};
  for (const Draws &draws : posterior)
    for (size_t index = 0; index < draws.block.count; ++index)
      if (const double value = r_hat(draws, index); !(value <= worst.first))
        worst = {value, detail::join(draws.block.name, '[', index, ']')};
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
