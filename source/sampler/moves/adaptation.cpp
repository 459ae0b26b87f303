#include "sampler/moves/adaptation.hpp"

#include <gsl/gsl_cdf.h>

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

constexpr double most_leapfrogs = 200;
constexpr double shortest_step = 1e-12;

// On a Gaussian target the acceptance rate is 2 Q(spread), where spread is proportional to a walk's
// scale and to the square of a leapfrog's size. Returns the factor by which it should change.
double spread_factor(double acceptance, double wanted) {
  return gsl_cdf_ugaussian_Qinv(wanted / 2) / gsl_cdf_ugaussian_Qinv(acceptance / 2);
}

} // namespace

// Optimal for a Gaussian target (Roberts, Gelman and Gilks, 1997).
double initial_scale(std::size_t parameters) {
  return 2.38 / std::sqrt(static_cast<double>(parameters));
}

// The best rate falls from 0.44 for one parameter to 0.234 for many. CATMIP's own rule,
// scale = (8 rate + 1) / 9, never goes below 1/9, which is too long past 450 parameters and far too
// long near bounds.
double adapt_scale(double scale, double acceptance, std::size_t parameters) {
  const double best = 0.234 + 0.206 / static_cast<double>(parameters);
  return scale * spread_factor(std::clamp(acceptance, 1e-4, 0.9), best);
}

// The two proposals are tried in proportion to how far they have carried the samples, and always
// often enough to notice when that changes.
double PcnTuning::adapt(const BurstTotals &steps, const BurstTotals &hops, std::size_t parameters) {
  if (steps.tries > 0)
    scale = std::clamp(adapt_scale(scale, steps.successes / steps.tries, parameters), shortest_step,
                       1.0);
  const double step_gain = steps.travel / steps.tries;
  const double hop_gain = hops.travel / hops.tries;
  if (const double share = hop_gain / (hop_gain + step_gain); !std::isnan(share))
    hop_share = std::clamp(share, 0.02, 0.8);
  return (steps.successes + hops.successes) / (steps.tries + hops.tries);
}

HmcTuning::HmcTuning(std::size_t parameters)
    : step_size(std::pow(static_cast<double>(parameters), -0.25)) {}

std::size_t HmcTuning::leapfrogs() const {
  return static_cast<std::size_t>(std::ceil(length / step_size));
}

// The squared distance grows as length^power, where the power starts at 2 and falls as trajectories
// bend. On a Gaussian it is near 2 - length^2 / 6, and is pi / 2 at the quarter turn that leaves a
// sample independent of its start. A wall in the likelihood calls for shorter trajectories, and not
// for smaller steps.
double HmcTuning::adapt(const BurstTotals &tally) {
  constexpr double wanted_acceptance = 0.8;
  constexpr double wanted_power = 1.5;
  const double acceptance = tally.successes / std::max(tally.tries - tally.ruled_out, 1.0);
  const double factor = spread_factor(std::clamp(acceptance, 1e-4, 0.999), wanted_acceptance);
  step_size = leapfrog_size() * std::clamp(std::sqrt(factor), 0.3, 2.0);

  if (tally.ruled_out > tally.tries / 2) {
    length *= 0.7;
  } else if (acceptance > 0.3 && tally.travel > 0) {
    const double bend = std::max(2 - tally.growth / tally.travel, 1e-3);
    length *= std::clamp(std::sqrt((2 - wanted_power) / bend), 0.8, 1.25);
  }
  step_size = std::max(step_size, shortest_step);
  length = std::clamp(length, shortest_step, std::min(most_leapfrogs * step_size, 4.0));
  return tally.successes / tally.tries;
}

} // namespace graft
