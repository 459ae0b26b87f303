#include "sampler/result/summary.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <iomanip>

namespace graft {
namespace {

using detail::join;

// Interpolates between neighbours in order, as GSL and NumPy do. It reorders the values.
double quantile(std::vector<double> &values, double p) {
  const double position = p * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  const double share = position - std::floor(position);
  return share == 0 ? *below
                    : (1 - share) * *below + share * *std::min_element(below + 1, values.end());
}

double norm(const std::vector<double> &values) {
  const gsl_vector view = gsl_vector_const_view_array(values.data(), values.size()).vector;
  return gsl_blas_dnrm2(&view);
}

// Residuals of twice the noise. The margin keeps the chance of that below 1e-4 for few data too.
bool is_poor(const graft_fit_summary &fit) {
  return fit.chi_squared_per_datum > 4 + 12 / static_cast<double>(fit.observations);
}

// Any other run moves its samples.
bool is_of_prior_alone(const Result &result) {
  return !result.stages.empty() && result.stages[0].size() == 1 &&
         result.stages[0][0][GRAFT_STAGE_STEPS] == 0;
}

bool lacks_predictions(const Fit &fit) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  return fit.mean.empty() ? !fit.observed.empty()
                          : !std::all_of(fit.mean.begin(), fit.mean.end(), is_finite);
}

} // namespace

graft_parameter_summary summarise_parameter(const Result &result, size_t parameter) {
  const auto &[block, values] = result.draws_of(parameter);
  std::vector<double> x(result.replicates() * result.samples);
  for (size_t j = 0; j < x.size(); ++j)
    x[j] = values[j * block.count + parameter - block.first];
  const double mean = gsl_stats_mean(x.data(), 1, x.size());
  const double sd = gsl_stats_sd_m(x.data(), 1, x.size(), mean);
  return {mean,
          sd,
          quantile(x, 0.025),
          quantile(x, 0.5),
          quantile(x, 0.975),
          result.diagnostics.r_hats[parameter]};
}

// The variance is the mean of those within the replicates, plus that between them.
PooledPrediction pool_prediction(const Fit &fit, size_t replicates, size_t observation) {
  const size_t size = fit.mean.size() / replicates;
  const double mean = gsl_stats_mean(&fit.mean[observation], size, replicates);
  double variance = 0;
  for (size_t k = observation; k < fit.mean.size(); k += size)
    variance += (std::pow(fit.sd[k], 2) + std::pow(fit.mean[k] - mean, 2)) /
                static_cast<double>(replicates);
  return {mean, std::sqrt(variance)};
}

graft_fit_summary summarise_fit(const Result &result, const Fit &fit) {
  const size_t replicates = result.replicates();
  const size_t size = std::max(fit.observed.size(), fit.mean.size() / replicates);
  graft_fit_summary summary{size, NAN, NAN, NAN, NAN};
  if (fit.noise_scale)
    summary.noise_scale = summarise_parameter(result, *fit.noise_scale).median;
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
                                    (fit.noise_scale ? std::pow(summary.noise_scale, 2) : 1);
  return summary;
}

std::vector<std::string> list_warnings(const Result &result) {
  std::vector<std::string> warnings;
  if (result.diagnostics.non_finite > 0)
    warnings.push_back(join(std::setprecision(15), result.diagnostics.non_finite,
                            " likelihoods were NaN or +infinity, so the posterior and the evidence "
                            "treat those samples as impossible"));
  for (size_t k = 0; k < result.fits.size() && !is_of_prior_alone(result); ++k)
    if (const graft_fit_summary &fit = result.diagnostics.fits[k]; is_poor(fit))
      warnings.push_back(join(result.fits[k].name, " is fitted poorly: chi-squared per datum is ",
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
      warnings.push_back("the prior of " +
                         (block.name.empty() ? result.name_of(block.first) : block.name) +
                         " was not stored, so plots leave it out");
  return warnings;
}

} // namespace graft
