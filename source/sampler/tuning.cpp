#include "sampler/tuning.hpp"

#include <graft/error.hpp>

#include <gsl/gsl_cdf.h>

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

// Between a stage's samples before and after its moves.
constexpr double wanted_correlation = 0.01;

// Past this, the evidence is likely to be off by more than its Monte Carlo error allows. The second
// term is three standard errors of a correlation.
double tolerated_correlation(std::size_t samples) {
  return 0.05 + 3 / std::sqrt(static_cast<double>(samples));
}

constexpr std::size_t shortest_burst = 10;

// With fewer, neither the weights nor the correlation can show that a stage went wrong.
constexpr std::size_t fewest_trusted_samples = 32;

} // namespace

// Optimal for a Gaussian target (Roberts, Gelman and Gilks, 1997).
double initial_scale(std::size_t parameters) {
  return 2.38 / std::sqrt(static_cast<double>(parameters));
}

// On a Gaussian target the rate is 2 Q(k scale), for some k. The best rate falls from 0.44 for one
// parameter to 0.234 for many. CATMIP's own rule, scale = (8 rate + 1) / 9, never goes below 1/9,
// which is too long past 450 parameters and far too long near bounds.
double adapt_scale(double scale, double acceptance, std::size_t parameters) {
  const double best = 0.234 + 0.206 / static_cast<double>(parameters);
  const double seen = std::clamp(acceptance, 1e-4, 0.9);
  return scale * gsl_cdf_ugaussian_Qinv(best / 2) / gsl_cdf_ugaussian_Qinv(seen / 2);
}

// Bursts are a fraction of what the last stage needed, and grow if this one needs more.
std::size_t next_burst(const Stage &stage, const Progress &progress, const SamplerOptions &options,
                       std::size_t parameters) {
  const bool adaptive = options.steps == 0;
  if (adaptive && stage.correlation <= wanted_correlation)
    return 0;
  const std::size_t expected = progress.stages.empty() ? parameters : progress.stages.back().steps;
  const std::size_t burst = std::max({shortest_burst, expected / 4, stage.steps / 4});
  return std::min(burst, (adaptive ? options.max_steps : options.steps) - stage.steps);
}

void require_done(const Progress &progress) {
  if (!progress.is_done())
    throw Error(GRAFT_INCOMPLETE, "the run has not finished: beta is ", progress.beta());
}

void require_converged(const Progress &progress, const SamplerOptions &options) {
  require_done(progress);
  if (options.samples < fewest_trusted_samples)
    throw Error(GRAFT_NOT_CONVERGED, options.samples,
                " samples are too few to judge the run; raise samples to at least ",
                fewest_trusted_samples);
  const Stage &worst = *std::max_element(
      progress.stages.begin(), progress.stages.end(),
      [](const Stage &a, const Stage &b) { return a.correlation < b.correlation; });
  const double tolerated = tolerated_correlation(options.samples);
  if (worst.correlation > tolerated)
    throw Error(GRAFT_NOT_CONVERGED, "the samples did not mix: at beta = ", worst.beta, ", ",
                worst.steps, " steps left a correlation of ", worst.correlation, ", above ",
                tolerated, "; ",
                options.steps == 0 ? "raise max_steps" : "raise steps, or leave it unset to adapt");
}

} // namespace graft
