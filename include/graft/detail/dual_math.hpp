// Comparisons and the functions of <cmath>, for Dual.
#pragma once

#include <graft/detail/dual_number.hpp>

namespace graft::scalars {

template <class X>
inline constexpr bool is_dual = false;
template <class T, int N, int threads>
inline constexpr bool is_dual<Dual<T, N, threads>> = true;

// The Dual that a function of A and B returns, if there is one.
template <class A, class B>
using DualOf = std::enable_if_t<is_dual<Wider<A, B>>, Wider<A, B>>;

// Whether x has the derivatives of a D, or is a constant to it.
template <class D, class X>
inline constexpr bool varies_in = std::is_base_of_v<D, X>;

template <class D, class X>
GRAFT_INLINE auto value_in(const X &x) {
  if constexpr (varies_in<D, X>)
    return x.value();
  else if constexpr (std::is_class_v<X>)
    return PlainOf<X>(x);
  else
    return static_cast<RealOf<D>>(x);
}

template <class T, int N, int threads>
GRAFT_INLINE auto value_of(const Dual<T, N, threads> &x) {
  return value_of(x.value());
}

template <class T, int N, int threads>
GRAFT_INLINE void multiply_or_zero(Dual<T, N, threads> &product, const Dual<T, N, threads> &slope,
                                   const Dual<T, N, threads> &change) {
  T value;
  multiply_or_zero(value, slope.value(), change.value());
  const auto product_rule = [&](auto &out, const auto &d_slope, const auto &d_change) {
    std::decay_t<decltype(out)> first, second;
    multiply_or_zero(first, slope.value(), d_change);
    if constexpr (std::is_class_v<T>)
      multiply_or_zero(second, d_slope, change.value());
    else
      second = change.value() == 0 ? decltype(second){} : d_slope * change.value();
    out = first + second;
  };
  product = DualAccess::of<Dual<T, N, threads>>(value, product_rule, slope, change);
}

// Defines a function of a and b, of which one or both are a D. A plain number goes by value, since
// device code cannot refer to a host's constexpr.
#define GRAFT_OF_TWO(name, ...)                                                                    \
  template <class A, class B, class D = DualOf<A, B>,                                              \
            If<std::is_class_v<A> && std::is_class_v<B>> = 0>                                      \
  GRAFT_INLINE auto name(const A &a, const B &b)                                                   \
      __VA_ARGS__ template <class A, class B, class D = DualOf<A, B>, If<!std::is_class_v<A>> = 0> \
      GRAFT_INLINE auto name(A a, const B &b)                                                      \
          __VA_ARGS__ template <class A, class B, class D = DualOf<A, B>,                          \
                                If<!std::is_class_v<B>> = 0>                                       \
          GRAFT_INLINE auto name(const A &a, B b) __VA_ARGS__

// ---- Comparisons and tests look at values alone

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GRAFT_COMPARISON(op) GRAFT_OF_TWO(operator op, { return value_in<D>(a) op value_in<D>(b); })
GRAFT_COMPARISON(==)
GRAFT_COMPARISON(!=)
GRAFT_COMPARISON(<)
GRAFT_COMPARISON(<=)
GRAFT_COMPARISON(>)
GRAFT_COMPARISON(>=)
#undef GRAFT_COMPARISON

#define GRAFT_TEST(name)                                                                           \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE auto name(const Dual<T, N, threads> &x) {                                           \
    return name(x.value());                                                                        \
  }
GRAFT_TEST(isfinite)
GRAFT_TEST(isinf)
GRAFT_TEST(isnan)
GRAFT_TEST(signbit)
#undef GRAFT_TEST

template <class Mask, class A, class B, class D = DualOf<A, B>, If<std::is_class_v<Mask>> = 0>
GRAFT_INLINE D select(const Mask &mask, A if_true, B if_false) {
  const D &a = if_true, &b = if_false;
  return DualAccess::of<D>(
      select(mask, a.value(), b.value()),
      [&](auto &out, const auto &da, const auto &db) { out = select(mask, da, db); }, a, b);
}

// ---- One argument. The slope is in terms of x and the function's value y.

// Unlike 1 - tanh^2 it keeps its digits in the tails. Unlike 1 / cosh^2 it cannot overflow.
template <class T>
GRAFT_INLINE T squared_sech(const T &x) {
  const T tail = exp(-2 * select(x < 0, -x, x));
  return 4 * tail / ((1 + tail) * (1 + tail));
}

#define GRAFT_SLOPE(name, slope)                                                                   \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE Dual<T, N, threads> name(const Dual<T, N, threads> &argument) {                     \
    using Real [[maybe_unused]] = RealOf<T>;                                                       \
    const T &x = argument.value(), y = name(x);                                                    \
    return Dual<T, N, threads>::chain(y, slope, argument);                                         \
  }
#define GRAFT_LN_2 Real(0.693147180559945309417232121458176568L)
#define GRAFT_LN_10 Real(2.302585092994045684017991454684364208L)
#define GRAFT_BELL (Real(1.128379167095512573896158903121545172L) * exp(-x * x))

// At its corner, abs has the mean of its two slopes.
GRAFT_SLOPE(fabs, select(x > 0, Real(1), select(x < 0, Real(-1), Real(0))))
GRAFT_SLOPE(sqrt, Real(0.5) / y)
GRAFT_SLOPE(cbrt, 1 / (3 * y * y))
GRAFT_SLOPE(exp, y)
GRAFT_SLOPE(exp2, GRAFT_LN_2 *y)
GRAFT_SLOPE(expm1, exp(x))
GRAFT_SLOPE(log, 1 / x)
GRAFT_SLOPE(log2, 1 / (GRAFT_LN_2 * x))
GRAFT_SLOPE(log10, 1 / (GRAFT_LN_10 * x))
GRAFT_SLOPE(log1p, 1 / (1 + x))
GRAFT_SLOPE(sin, cos(x))
GRAFT_SLOPE(cos, -sin(x))
GRAFT_SLOPE(tan, 1 + y * y)
GRAFT_SLOPE(asin, 1 / sqrt((1 - x) * (1 + x)))
GRAFT_SLOPE(acos, -1 / sqrt((1 - x) * (1 + x)))
GRAFT_SLOPE(atan, 1 / (1 + x * x))
GRAFT_SLOPE(sinh, cosh(x))
GRAFT_SLOPE(cosh, sinh(x))
GRAFT_SLOPE(tanh, squared_sech(x))
GRAFT_SLOPE(asinh, 1 / hypot(x, Real(1)))
GRAFT_SLOPE(acosh, 1 / (sqrt(x - 1) * sqrt(x + 1)))
GRAFT_SLOPE(atanh, 1 / ((1 - x) * (1 + x)))
GRAFT_SLOPE(erf, GRAFT_BELL)
GRAFT_SLOPE(erfc, -GRAFT_BELL)
GRAFT_SLOPE(lgamma, polygamma(0, x))
GRAFT_SLOPE(tgamma, polygamma(0, x) * y)
#undef GRAFT_BELL
#undef GRAFT_LN_10
#undef GRAFT_LN_2
#undef GRAFT_SLOPE

#define GRAFT_STEP(name)                                                                           \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE Dual<T, N, threads> name(const Dual<T, N, threads> &x) {                            \
    return name(x.value());                                                                        \
  }
GRAFT_STEP(floor)
GRAFT_STEP(ceil)
GRAFT_STEP(trunc)
GRAFT_STEP(round)
GRAFT_STEP(rint)
GRAFT_STEP(nearbyint)
#undef GRAFT_STEP

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> abs(const Dual<T, N, threads> &x) {
  return fabs(x);
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> polygamma(int order, const Dual<T, N, threads> &x) {
  return x.chain(polygamma(order, x.value()), polygamma(order + 1, x.value()), x);
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> ldexp(const Dual<T, N, threads> &x, int exponent) {
  return x.chain(ldexp(x.value(), exponent), ldexp(RealOf<T>(1), exponent), x);
}

// ---- Two arguments x and y, of which one may be a constant. z is the function's value.

// The slopes of x^y, which are zero where the factor y or z is.
template <class T, class X, class Y>
GRAFT_INLINE T base_slope(const X &x, const Y &y, const T &z) {
  if constexpr (!std::is_class_v<T>)
    if (constexpr T least = LimitsOf<T>::real_min; fabs(z) >= least && isfinite(z) && y != 0)
      return y * (z / x);
  T slope;
  multiply_or_zero(slope, T(pow(x, y - 1)), T(y));
  return slope;
}

template <class T, class X>
GRAFT_INLINE T exponent_slope(const X &x, const T &z) {
  T slope;
  multiply_or_zero(slope, T(log(x)), z);
  return slope;
}

#define GRAFT_SLOPES(name, x_slope, y_slope)                                                       \
  GRAFT_OF_TWO(name, {                                                                             \
    using Real [[maybe_unused]] = RealOf<D>;                                                       \
    const auto x = value_in<D>(a);                                                                 \
    const auto y = value_in<D>(b);                                                                 \
    const typename D::Value z = name(x, y);                                                        \
    if constexpr (!varies_in<D, B>)                                                                \
      return D::chain(z, x_slope, a);                                                              \
    else if constexpr (!varies_in<D, A>)                                                           \
      return D::chain(z, y_slope, b);                                                              \
    else                                                                                           \
      return D::chain(z, x_slope, a, y_slope, b);                                                  \
  })
GRAFT_SLOPES(pow, base_slope(x, y, z), exponent_slope(x, z))
GRAFT_SLOPES(hypot, select(z == 0, Real(0), x / z), select(z == 0, Real(0), y / z))
GRAFT_SLOPES(atan2, y / hypot(x, y) / hypot(x, y), -x / hypot(x, y) / hypot(x, y))
GRAFT_SLOPES(fmod, Real(1), round((z - x) / y))
GRAFT_SLOPES(remainder, Real(1), round((z - x) / y))
GRAFT_SLOPES(copysign, select(signbit(x) == signbit(z), Real(1), Real(-1)), Real(0))
#undef GRAFT_SLOPES
#undef GRAFT_OF_TWO

// At a tie, min and max follow their first argument. The second form outranks std's template.
#define GRAFT_CHOICE(name, choice)                                                                 \
  template <class A, class B, class D = DualOf<A, B>>                                              \
  GRAFT_INLINE D name(A a, B b) {                                                                  \
    const D &x = a, &y = b;                                                                        \
    return choice;                                                                                 \
  }                                                                                                \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE Dual<T, N, threads> name(const Dual<T, N, threads> &x,                              \
                                        const Dual<T, N, threads> &y) {                            \
    return choice;                                                                                 \
  }
// NOLINTBEGIN(performance-unnecessary-value-param)
GRAFT_CHOICE(min, select(y < x, y, x))
GRAFT_CHOICE(max, select(x < y, y, x))
GRAFT_CHOICE(fmin, select(y < x || isnan(x), y, x))
GRAFT_CHOICE(fmax, select(x < y || isnan(x), y, x))
GRAFT_CHOICE(fdim, select(x <= y, 0, x - y))
// NOLINTEND(performance-unnecessary-value-param)
#undef GRAFT_CHOICE

template <class A, class B, class C, class D = DualOf<Wider<A, B>, C>>
GRAFT_INLINE D hypot(A a, B b, C c) {
  return hypot(hypot(a, b), c);
}

// The value is rounded once.
template <class A, class B, class C, class D = DualOf<Wider<A, B>, C>>
GRAFT_INLINE D fma(A a, B b, C c) {
  return DualAccess::of<D>(fma(value_in<D>(a), value_in<D>(b), value_in<D>(c)), Copy{},
                           D(a * b + c));
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> frexp(const Dual<T, N, threads> &x, int *exponent) {
  frexp(value_of(x), exponent);
  return ldexp(x, -*exponent);
}

} // namespace graft::scalars
