// The prior of one parameter's coordinate. What couples parameters is a Part of the Inversion.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"
#include "distributions/transform.hpp"
#include "distributions/truncated_normal.hpp"

namespace graft {

// With z = (t - mean) * inverse_width, p(t) on [low, high] is proportional to exp(-z^2 / 2),
// exp(-|z|) or 1 / cosh z. A uniform prior is a normal one with inverse_width = 0, and under
// Transform::sinh the last is Cauchy's.
struct Marginal {
  enum class Shape { normal, laplace, secant };

  double mean; // before truncation
  double sd;   // after it; only the order of magnitude is relied on
  double inverse_width, low, high;
  double mode, log_height; // log p(mode)
  Shape shape = Shape::normal;
  Transform transform{};

  static Marginal normal(double mean, double sd);
  static Marginal uniform(double low, double high);
  static Marginal truncated_normal(double mean, double sd, double low, double high);
  static Marginal lognormal(double location, double scale, Interval bounds);
  static Marginal log_uniform(double low, double high);
  static Marginal laplace(double location, double scale, Interval bounds);
  static Marginal cauchy(double location, double scale, Interval bounds);
  // Only bounds, for a parameter whose density and draws come from a Part.
  static Marginal flat(double mean, double sd, Interval bounds);

  // Whether the value itself is normal or uniform.
  bool is_gaussian() const { return shape == Shape::normal && transform.kind == Transform::none; }

  GRAFT_HOST_DEVICE bool is_bounded() const { return low > -infinity || high < infinity; }

  GRAFT_HOST_DEVICE double clamp(double t) const { return std::fmin(std::fmax(t, low), high); }

  GRAFT_HOST_DEVICE double log_density(double t) const {
    const double inside = log_height - energy(t);
    return (t >= low) & (t <= high) ? inside : -infinity; // no branch, so loads can overlap
  }

  // Of the energy.
  GRAFT_HOST_DEVICE double slope(double t) const {
    if (shape == Shape::normal)
      return about(t).slope;
    return shape == Shape::laplace ? std::copysign(inverse_width, t - mean) : std::tanh(t);
  }

  // Of t - origin, for the normal shape.
  GRAFT_HOST_DEVICE TruncatedNormal about(double origin) const {
    const double curvature = inverse_width * inverse_width;
    return {curvature, curvature * (origin - mean), {low - origin, high - origin}};
  }

  GRAFT_HOST_DEVICE double draw(RandomStream random, size_t sample, size_t parameter) const {
    if (shape != Shape::normal) {
      const Two<double> u = random.uniforms({sample, 0, parameter});
      return clamp(shape == Shape::laplace ? draw_laplace(u) : draw_secant(u.first));
    }
    if (inverse_width == 0 && high - low == infinity)
      return mode;
    if (!is_bounded())
      return mean + sd * random.normals({sample, 0, parameter}).first;
    const RatioOfUniforms sampler(about(mode));
    const auto attempt = [&](int k) {
      return sampler.attempt(random.uniforms({sample, size_t(k), parameter}));
    };
    return clamp(mode + first_success(attempt));
  }

  // The masses of exp(-|z - z(mode)|) below and above the mode.
  GRAFT_HOST_DEVICE Pair laplace_sides() const {
    return {-std::expm1((low - mode) * inverse_width), -std::expm1((mode - high) * inverse_width)};
  }

  // The integral of 1 / cosh at the two bounds.
  GRAFT_HOST_DEVICE Interval secant_angles() const {
    return {std::atan(std::sinh(low)), std::atan(std::sinh(high))};
  }

private:
  // log p(mode) - log p(t)
  GRAFT_HOST_DEVICE double energy(double t) const {
    if (shape == Shape::normal)
      return about(mode).energy(t - mode);
    return shape == Shape::laplace ? std::fabs(t - mode) * inverse_width
                                   : std::log(std::cosh(t) / std::cosh(mode));
  }

  GRAFT_HOST_DEVICE double draw_laplace(Two<double> u) const {
    const auto [below, above] = laplace_sides();
    const bool is_below = u.first * (below + above) < below;
    const double distance = -std::log1p(-u.second * (is_below ? below : above)) / inverse_width;
    return is_below ? mode - distance : mode + distance;
  }

  GRAFT_HOST_DEVICE double draw_secant(double u) const {
    const auto [from, to] = secant_angles();
    return std::asinh(std::tan(from + u * (to - from)));
  }
};

using Prior = std::vector<Marginal>;

} // namespace graft
