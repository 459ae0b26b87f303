// The slopes of <cmath>'s functions that take more than a line. T is what a Dual holds.
#pragma once

#include <graft/detail/scalars/dual_rules.hpp>

namespace graft::scalars {

// The first form keeps the digits of its own slope near 0, and the second its own near 1.
template <class T>
GRAFT_INLINE T one_minus_square(const T &x) {
  if constexpr (has_derivatives<T>)
    return select(2 * fabs(value_of(x)) < 1, 1 - x * x, (1 - x) * (1 + x));
  else
    return (1 - x) * (1 + x);
}

// Unlike 1 - tanh^2 it keeps its digits in the tails.
template <class T>
GRAFT_INLINE T squared_sech(const T &x) {
  const T sech = 1 / cosh(x);
  return sech * sech;
}

// scale / x^2
template <class T>
GRAFT_INLINE Fraction<T> over_square(RealOf<T> scale, const T &x) {
  return {scale / x, x};
}

// scale * e^x, whose lower tail is shared by both parts
template <class T>
GRAFT_SELDOM Fraction<T> exponential(RealOf<T> scale, T x) { // NOLINT(*-value-param)
  const auto is_small = x < 0;
  return {scale * exp(select(is_small, x / 2, x)), exp(select(is_small, -x / 2, 0))};
}

// Near 0 it is -1 / x.
template <class T>
GRAFT_SELDOM Fraction<T> digamma(T x) { // NOLINT(*-value-param)
  constexpr RealOf<T> epsilon = LimitsOf<T>::real_epsilon;
  const auto is_tiny = fabs(value_of(x)) < epsilon;
  return {select(is_tiny, -1, polygamma(0, x)), select(is_tiny, x, 1)};
}

template <class T>
GRAFT_INLINE Fraction<T> times_digamma(const T &factor, const T &x) {
  const Fraction<T> psi = digamma(x);
  return {factor, psi.denominator / psi.numerator};
}

// ---- z = x^y. Its slopes are zero where the factor y or z is.

// z / x is quicker than x^(y - 1), and y - 1 may round. But its own slope cancels near y = 1.
template <class T, class X, class Y>
GRAFT_INLINE T base_slope(const X &x, const Y &y, const T &z) {
  const T ratio = z / x;
  const auto serves = is_in_range(z) && is_in_range(ratio) && (!has_derivatives<T> || fabs(y) > 2);
  if (all(serves))
    return y * ratio;
  T slope;
  multiply_or_zero(slope, select(serves, ratio, T(pow(x, y - 1))), T(y));
  return slope;
}

template <class T> // NOLINTNEXTLINE(*-value-param)
GRAFT_SELDOM Fraction<T> base_fraction(T x, T y, T z, T slope) {
  constexpr RealOf<T> least = Precise<T>::least;
  const T product = y * z;
  const auto is_tiny = fabs(value_of(z)) < least, is_huge = isinf(product);
  return {select(is_tiny, slope, select(is_huge, z, product)),
          select(is_tiny, 1, select(is_huge, x / y, x))};
}

template <class T, class X>
GRAFT_INLINE T exponent_slope(const X &x, const T &z) {
  T slope;
  multiply_or_zero(slope, T(log(x)), z);
  return slope;
}

// ---- Polar coordinates, with r = hypot(x, y)

// x / r, and 0 at the origin. Without r, it has digits where r has overflowed or is subnormal, and
// its own slope does not cancel.
template <class T>
GRAFT_INLINE T cosine(const T &x, const T &y, const T &r) {
  if constexpr (!has_derivatives<T>)
    if (all(is_in_range(r)))
      return x / r;
  const auto is_longer = fabs(value_of(x)) > fabs(value_of(y));
  const T longer = select(is_longer, x, y), tangent = select(is_longer, y, x) / longer;
  const T side = select(is_longer, 1, tangent) / sqrt(1 + tangent * tangent);
  return select(longer == 0, 0, select(longer < 0, -side, side));
}

// x / r^2. Where even x / r underflows, it is the square of sqrt(x) / r.
template <class T>
GRAFT_SELDOM Fraction<T> angle_fraction(T x, T y, T r) { // NOLINT(*-value-param)
  constexpr RealOf<T> least = Precise<T>::least;
  constexpr RealOf<T> half = 0.5, lift = 1 / LimitsOf<T>::real_epsilon;
  const ValueOf<T> scale = select(isinf(r), half, select(r < least, lift, 1));
  const T side = scale * cosine(x, y, r), root = sqrt(fabs(x)) / r;
  const auto is_tiny = fabs(value_of(side)) < least && x != 0;
  return {select(is_tiny, select(x < 0, -root, root), side),
          select(is_tiny, 1 / root, hypot(scale * x, scale * y))};
}

template <class T>
GRAFT_INLINE T angle_slope(const T &x, const T &y) {
  const T r = hypot(x, y), side = x / r;
  if (all(is_in_range(r) && (is_in_range(side) || x == 0)))
    return side / r;
  const Fraction<T> slope = angle_fraction(x, y, r);
  return slope.numerator / slope.denominator;
}

} // namespace graft::scalars
