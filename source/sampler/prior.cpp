#include "sampler/prior.hpp"

namespace graft {
namespace {

// A move needs room between neighbouring doubles, and a variance that is a normal double.
void require_resolvable(double position, double width, const char *cause = "this is ") {
  if (!(width >= 1e-12 * std::abs(position) && width >= 1e-100 && width <= 1e100))
    throw Error(
        GRAFT_INVALID_ARGUMENT, cause, "a prior of width ", width, " at ", position,
        ", which is beyond double precision; expected a width from 1e-100 to 1e100 and at least "
        "1e-12 of the position");
}

} // namespace

Marginal Marginal::normal(double mean, double sd) {
  if (!std::isfinite(mean) || !(sd > 0) || !std::isnormal(sd))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "a normal prior needs a finite mean and a finite sd > 0, not mean = ", mean,
                " and sd = ", sd);
  require_resolvable(mean, sd);
  return {mean, sd, 1 / sd, -infinity, infinity, mean, -std::log(sd) - log_two_pi / 2};
}

Marginal Marginal::uniform(double low, double high) {
  const double width = high - low;
  if (!(width > 0) || !std::isnormal(width))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "a uniform prior needs finite bounds with low < high, not low = ", low,
                " and high = ", high);
  require_resolvable(low, width);
  const double middle = low + width / 2;
  return {middle, width / std::sqrt(12.0), 0, low, high, middle, -std::log(width)};
}

Marginal Marginal::truncated_normal(double mean, double sd, double low, double high) {
  Marginal marginal = normal(mean, sd);
  if (!(low < high))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "a truncated normal prior needs low < high, not low = ", low, " and high = ", high);
  marginal.low = low;
  marginal.high = high;
  marginal.mode = marginal.clamp(mean);
  const TruncatedNormal::Summary summary = marginal.about(marginal.mode).summarise();
  marginal.sd = summary.variance > 0 ? std::sqrt(summary.variance) : 0;
  require_resolvable(marginal.mode, marginal.sd, "truncation leaves ");
  marginal.log_height = -summary.log_mass;
  return marginal;
}

} // namespace graft
