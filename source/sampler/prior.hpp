// The prior of one parameter. Parameters are independent.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"

namespace graft {

// A walk needs room between neighbouring doubles, and a variance that is a normal double.
inline void require_resolvable(double position, double width) {
  if (width < 1e-12 * std::abs(position) || width < 1e-100 || width > 1e100)
    throw Error(GRAFT_INVALID_ARGUMENT, "a prior of width ", width, " at ", position,
                " is beyond double precision; expected a width from 1e-100 to 1e100 and at least "
                "1e-12 of the position");
}

// p(x) = exp(log_height - ((x - mean) * inverse_width)^2 / 2) on [low, high]. A normal prior has
// infinite bounds, and a uniform prior has inverse_width = 0.
struct Marginal {
  double mean, sd;
  double inverse_width, low, high, log_height;

  static Marginal normal(double mean, double sd) {
    if (!std::isfinite(mean) || !(sd > 0) || !std::isnormal(sd))
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "a normal prior needs a finite mean and a finite sd > 0, "
                  "not mean = ",
                  mean, " and sd = ", sd);
    require_resolvable(mean, sd);
    return {mean, sd, 1 / sd, -infinity, infinity, -std::log(sd) - log_two_pi / 2};
  }

  static Marginal uniform(double low, double high) {
    const double width = high - low;
    if (!(width > 0) || !std::isnormal(width))
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "a uniform prior needs finite bounds with low < high, "
                  "not low = ",
                  low, " and high = ", high);
    require_resolvable(low, width);
    return {low + width / 2, width / std::sqrt(12.0), 0, low, high, -std::log(width)};
  }

  GRAFT_HOST_DEVICE bool is_bounded() const { return low > -infinity || high < infinity; }

  GRAFT_HOST_DEVICE double clamp(double x) const { return std::fmin(std::fmax(x, low), high); }

  GRAFT_HOST_DEVICE double log_density(double x) const {
    const double z = (x - mean) * inverse_width;
    const double inside = log_height - z * z / 2;
    return (x >= low) & (x <= high) ? inside : -infinity; // no branch, so loads can overlap
  }

  GRAFT_HOST_DEVICE double draw(RandomStream random, RandomStream::Place place) const {
    return is_bounded() ? clamp(low + (high - low) * random.uniform(place))
                        : mean + sd * random.normals(place).first;
  }
};

using Prior = std::vector<Marginal>;

} // namespace graft
