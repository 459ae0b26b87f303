#include "distributions/marginal.hpp"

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

void require_location_and_scale(const char *name, double location, double scale) {
  if (!std::isfinite(location) || !(scale > 0) || !std::isnormal(scale))
    throw Error(GRAFT_INVALID_ARGUMENT, "a ", name,
                " prior needs a finite location and a finite scale > 0, not location = ", location,
                " and scale = ", scale);
  require_resolvable(location, scale);
}

// Sets the bounds, which are values, and the mode.
Marginal bounded(const char *name, Marginal marginal, Interval bounds) {
  if (!(bounds.low < bounds.high))
    throw Error(GRAFT_INVALID_ARGUMENT, "a ", name,
                " prior needs low < high, not low = ", bounds.low, " and high = ", bounds.high);
  Transform &transform = marginal.transform;
  transform.range = {std::max(transform.range.low, bounds.low),
                     std::min(transform.range.high, bounds.high)};
  // A bound such as the largest double is out of any sample's reach, and its square would overflow.
  constexpr double reach = 1e150;
  marginal.low =
      transform.coordinate(bounds.low) > -reach ? transform.coordinate(bounds.low) : -infinity;
  marginal.high =
      transform.coordinate(bounds.high) < reach ? transform.coordinate(bounds.high) : infinity;
  marginal.mode = marginal.clamp(marginal.mean);
  return marginal;
}

Marginal truncate(const char *name, const Marginal &normal, Interval bounds) {
  Marginal marginal = bounded(name, normal, bounds);
  const TruncatedNormal::Summary summary = marginal.about(marginal.mode).summarise();
  marginal.sd = summary.variance > 0 ? std::sqrt(summary.variance) : 0;
  require_resolvable(marginal.mode, marginal.sd, "truncation leaves ");
  marginal.log_height = -summary.log_mass;
  return marginal;
}

// For the shapes whose sd under truncation is not worked out.
void narrow_to_bounds(Marginal &marginal) {
  marginal.sd = std::min(marginal.sd, (marginal.high - marginal.low) / std::sqrt(12.0));
  require_resolvable(marginal.mode, marginal.sd, "truncation leaves ");
}

const Transform positive{Transform::exp, {std::numeric_limits<double>::min(), -lowest_finite}};

} // namespace

Marginal Marginal::normal(double mean, double sd) {
  if (!std::isfinite(mean) || !(sd > 0) || !std::isnormal(sd))
    throw Error(
        GRAFT_INVALID_ARGUMENT,
        "a normal prior needs a finite mean and a finite sd > 0 that is not subnormal, not mean = ",
        mean, " and sd = ", sd);
  require_resolvable(mean, sd);
  return {mean, sd, 1 / sd, -infinity, infinity, mean, -std::log(sd) - log_two_pi / 2};
}

Marginal Marginal::uniform(double low, double high) {
  const double width = high - low;
  if (!(width > 0) || !std::isnormal(width))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "a uniform prior needs finite bounds with low < high, and a width that neither "
                "overflows nor is subnormal, not low = ",
                low, " and high = ", high);
  require_resolvable(low, width);
  const double middle = low + width / 2;
  return bounded("uniform", {middle, width / std::sqrt(12.0), 0, 0, 0, 0, -std::log(width)},
                 {low, high});
}

Marginal Marginal::truncated_normal(double mean, double sd, double low, double high) {
  return truncate("truncated normal", normal(mean, sd), {low, high});
}

Marginal Marginal::lognormal(double location, double scale, Interval bounds) {
  require_location_and_scale("lognormal", location, scale);
  if (std::abs(location) + 8 * scale > 700)
    throw Error(GRAFT_INVALID_ARGUMENT, "a lognormal prior with location = ", location,
                " and scale = ", scale,
                " overflows; they are the mean and sd of the natural logarithm");
  Marginal marginal = normal(location, scale);
  marginal.transform = positive;
  return truncate("lognormal", marginal, {bounds.low < 0 ? 0 : bounds.low, bounds.high});
}

Marginal Marginal::log_uniform(double low, double high) {
  if (!(low > 0 && low < high) || !std::isnormal(low) || !std::isfinite(high))
    throw Error(GRAFT_INVALID_ARGUMENT,
                "a log-uniform prior needs finite bounds with 0 < low < high that are not "
                "subnormal, not low = ",
                low, " and high = ", high);
  require_resolvable(1, (high - low) / high);
  Marginal marginal = uniform(std::log(low), std::log(high));
  marginal.transform = positive;
  return bounded("log-uniform", marginal, {low, high});
}

Marginal Marginal::laplace(double location, double scale, Interval bounds) {
  require_location_and_scale("Laplace", location, scale);
  Marginal marginal = bounded(
      "Laplace", {location, M_SQRT2 * scale, 1 / scale, 0, 0, 0, 0, Shape::laplace}, bounds);
  narrow_to_bounds(marginal);
  const auto [below, above] = marginal.laplace_sides();
  marginal.log_height = -std::log(scale * (below + above));
  return marginal;
}

Marginal Marginal::cauchy(double location, double scale, Interval bounds) {
  require_location_and_scale("Cauchy", location, scale);
  const Transform transform{Transform::sinh, Transform{}.range, location, scale};
  Marginal marginal =
      bounded("Cauchy", {0, M_PI / 2, 1, 0, 0, 0, 0, Shape::secant, transform}, bounds);
  narrow_to_bounds(marginal);
  const auto [from, to] = marginal.secant_angles();
  if (to - from < 1e-9)
    throw Error(GRAFT_INVALID_ARGUMENT, "the bounds leave under 1e-9 of a Cauchy prior's mass");
  marginal.log_height = -std::log(std::cosh(marginal.mode) * (to - from));
  return marginal;
}

Marginal Marginal::flat(double mean, double sd, Interval bounds) {
  return bounded("bounded", {mean, sd, 0, 0, 0, 0, 0}, bounds);
}

} // namespace graft
