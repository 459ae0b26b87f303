#include "io/result/summary.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <iomanip>

namespace graft::io {
namespace {

using detail::join;

ParameterSummary describe(const Result &result, const Draws &draws, size_t index, double r_hat) {
  std::vector<double> x(result.replicates() * result.samples);
  for (size_t j = 0; j < x.size(); ++j)
    x[j] = draws.values[j * draws.block.count + index];
  std::sort(x.begin(), x.end());
  const auto quantile = [&](double p) {
    return gsl_stats_quantile_from_sorted_data(x.data(), 1, x.size(), p);
  };
  return {draws.block.name,
          index,
          gsl_stats_mean(x.data(), 1, x.size()),
          gsl_stats_sd(x.data(), 1, x.size()),
          quantile(0.025),
          quantile(0.5),
          quantile(0.975),
          r_hat};
}

double norm(const std::vector<double> &values) {
  const gsl_vector view = gsl_vector_const_view_array(values.data(), values.size()).vector;
  return gsl_blas_dnrm2(&view);
}

FitSummary describe(const Fit &fit, size_t replicates, const ParameterSummary *noise_scale) {
  const size_t size = std::max(fit.observed.size(), fit.mean.size() / replicates);
  FitSummary summary{fit.name, size};
  summary.has_model_error = !fit.anchor.empty();
  if (noise_scale != nullptr)
    summary.noise_scale = noise_scale->median;
  if (fit.observed.empty() || fit.mean.empty())
    return summary;

  std::vector<double> residuals = fit.observed;
  for (size_t i = 0; i < size; ++i)
    residuals[i] -= gsl_stats_mean(&fit.mean[i], size, replicates);
  summary.rms_residual = norm(residuals) / std::sqrt(static_cast<double>(size));
  summary.variance_reduction = 1 - std::pow(norm(residuals) / norm(fit.observed), 2);
  if (!fit.chi_squared.empty())
    summary.chi_squared_per_datum = gsl_stats_mean(fit.chi_squared.data(), 1, replicates) /
                                    static_cast<double>(size) /
                                    (noise_scale != nullptr ? std::pow(noise_scale->median, 2) : 1);
  return summary;
}

// Residuals of twice the noise. The margin keeps the chance of that below 1e-4 for few data too.
bool is_poor(const FitSummary &fit) {
  return fit.chi_squared_per_datum > 4 + 12 / static_cast<double>(fit.observations);
}

bool lacks_predictions(const Fit &fit) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  return fit.mean.empty() ? !fit.observed.empty()
                          : !std::all_of(fit.mean.begin(), fit.mean.end(), is_finite);
}

std::vector<std::string> list_warnings(const Result &result, const Summary &summary) {
  std::vector<std::string> warnings;
  if (summary.rejected > 0)
    warnings.push_back(join(std::setprecision(15), summary.rejected,
                            " likelihoods were NaN or +infinity, so the posterior and the evidence "
                            "treat those samples as impossible"));
  for (const FitSummary &fit : summary.fits)
    if (is_poor(fit))
      warnings.push_back(join(fit.name, " is fitted poorly: chi-squared per datum is ",
                              std::setprecision(3), fit.chi_squared_per_datum,
                              "; check the noise, the units and the priors"));
  if (!result.prediction_failure.empty())
    warnings.push_back(result.prediction_failure);
  for (const Fit &fit : result.fits)
    if (lacks_predictions(fit) && result.prediction_failure.rfind(fit.name + " has no ", 0) != 0)
      warnings.push_back(
          join(fit.name,
               fit.mean.empty() ? " has no predictions" : " has predictions that are not finite",
               ", so its fit is unknown"));
  for (const auto &[block, values] : result.posterior)
    if (!block.prior.has_closed_form() && block.prior.draws.empty())
      warnings.push_back("the prior of " + block.name + " was not stored, so plots leave it out");
  return warnings;
}

} // namespace

Summary::Summary(const Result &result) {
  for (const Draws &draws : result.posterior) {
    const std::vector<double> r_hats = result.r_hats(draws);
    for (size_t index = 0; index < draws.block.count; ++index)
      parameters.push_back(describe(result, draws, index, r_hats[index]));
  }
  for (const Fit &fit : result.fits)
    fits.push_back(describe(fit, result.replicates(), find_named(parameters, fit.noise_scale)));
  for (const std::vector<StageRecord> &records : result.stages) {
    stages = std::max(stages, records.size());
    for (const StageRecord &record : records)
      rejected += record[GRAFT_STAGE_NON_FINITE];
  }
  warnings = list_warnings(result, *this);
}

} // namespace graft::io
