// Comparisons, and the functions of <cmath> with several arguments, for Dual.
#pragma once

#include <graft/detail/scalars/dual_unary.hpp>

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

// Where a factor is zero, an infinite derivative of the other adds nothing, as long as its own is
// finite: (u v)' = u' v there, for any continuous v.
template <class T, int N, int threads> // NOLINTNEXTLINE(performance-unnecessary-value-param)
GRAFT_SELDOM Dual<T, N, threads> product_at_zero(Dual<T, N, threads> a, Dual<T, N, threads> b) {
  const T &u = a.value(), &v = b.value();
  const auto rule = [&](auto &out, const auto &du, const auto &dv) {
    if constexpr (has_derivatives<T>) {
      out = product_at_zero(v, du) + product_at_zero(u, dv);
    } else if constexpr (std::is_class_v<T>) {
      out = select(u == 0 && isfinite(du), v * du,
                   select(v == 0 && isfinite(dv), u * dv, v * du + u * dv));
    } else { // a finite number is one that zero annuls
      out = u == 0 && du * 0 == 0 ? v * du : v == 0 && dv * 0 == 0 ? u * dv : v * du + u * dv;
    }
  };
  return DualAccess::of<Dual<T, N, threads>>(u * v, rule, a, b);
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

// ---- Two arguments x and y, of which one may be a constant. z is the function's value.

// Each slope is followed by its Fraction.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GRAFT_WIDEN(slope, fraction) widen<T>(value_of(z), isinf(x) || isinf(y), slope, fraction)
#define GRAFT_SLOPES(name, x_formula, x_fraction, y_formula, y_fraction)                           \
  GRAFT_OF_TWO(name, {                                                                             \
    using Real [[maybe_unused]] = RealOf<D>;                                                       \
    using T = typename D::Value;                                                                   \
    const auto x = value_in<D>(a);                                                                 \
    const auto y = value_in<D>(b);                                                                 \
    const T z = name(x, y);                                                                        \
    if constexpr (!varies_in<D, B>) {                                                              \
      const T x_slope = x_formula;                                                                 \
      if (are_in_range(x_slope))                                                                   \
        return DualAccess::of<D>(z, Tame<T>{x_slope}, a);                                          \
      return DualAccess::of<D>(z, GRAFT_WIDEN(x_slope, x_fraction), a);                            \
    } else if constexpr (!varies_in<D, A>) {                                                       \
      const T y_slope = y_formula;                                                                 \
      if (are_in_range(y_slope))                                                                   \
        return DualAccess::of<D>(z, Tame<T>{y_slope}, b);                                          \
      return DualAccess::of<D>(z, GRAFT_WIDEN(y_slope, y_fraction), b);                            \
    } else {                                                                                       \
      const T x_slope = x_formula, y_slope = y_formula;                                            \
      if (are_in_range(x_slope) && are_in_range(y_slope))                                          \
        return DualAccess::of<D>(z, TameCombination<T>{x_slope, y_slope}, a, b);                   \
      const WideCombination<T> wide{GRAFT_WIDEN(x_slope, x_fraction),                              \
                                    GRAFT_WIDEN(y_slope, y_fraction)};                             \
      return DualAccess::of<D>(z, wide, a, b);                                                     \
    }                                                                                              \
  })
// NOLINTEND(bugprone-macro-parentheses)
GRAFT_SLOPES(pow, base_slope(x, y, z), base_fraction<T>(x, y, z, x_slope), exponent_slope(x, z),
             (Fraction<T>{z, 1 / log(x)}))
GRAFT_SLOPES(hypot, cosine<T>(x, y, z), (Fraction<T>{x, z}), cosine<T>(y, x, z),
             (Fraction<T>{y, z}))
GRAFT_SLOPES(atan2, angle_slope<T>(y, x), angle_fraction<T>(y, x, hypot(x, y)),
             angle_slope<T>(-x, y), angle_fraction<T>(-x, y, hypot(x, y)))
// z = x - n y
#define GRAFT_REMAINDER(name)                                                                      \
  GRAFT_SLOPES(name, Real(1), (Fraction<T>{1, 1}), round(z / y - x / y),                           \
               (Fraction<T>{value_of(z - x), value_of(y)}))
GRAFT_REMAINDER(fmod)
GRAFT_REMAINDER(remainder)
#undef GRAFT_REMAINDER
#undef GRAFT_SLOPES
#undef GRAFT_WIDEN

// It has the corner of abs, unless the sign turns there too.
GRAFT_OF_TWO(copysign, {
  using Real = RealOf<D>;
  using T = typename D::Value;
  const auto x = value_in<D>(a);
  const auto y = value_in<D>(b);
  const T z = copysign(x, y);
  const auto turns = z == 0 && y == 0;
  if constexpr (!varies_in<D, A>) {
    return D(z);
  } else if constexpr (has_derivatives<T>) {
    const D size = fabs(a);
    return select((turns && leading_term(D(b)) < 0) || (!turns && signbit(z)), -size, size);
  } else {
    const T sign = select(signbit(x) == signbit(z), Real(1), Real(-1));
    return D::chain(z, select(z == 0 && !turns, 0, sign), a);
  }
})
#undef GRAFT_OF_TWO

// The larger of x and y for a sign of 1, and the smaller for -1. A tie is a corner, as of fabs.
template <int sign, class D, class Condition>
GRAFT_INLINE D choose(const Condition &takes_y, const D &x, const D &y) {
  if (__builtin_expect(!any(x == y), true))
    return select(takes_y, y, x);
  if constexpr (has_derivatives<typename D::Value>)
    return select(takes_y || sign * leading_term(y - x) > 0, y, x);
  else
    return select(x == y, DualAccess::of<D>(x.value(), Combination<RealOf<D>>{0.5, 0.5}, x, y),
                  select(takes_y, y, x));
}

// The second form outranks std's template.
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
GRAFT_CHOICE(min, choose<-1>(y < x, x, y))
GRAFT_CHOICE(max, choose<1>(x < y, x, y))
GRAFT_CHOICE(fmin, choose<-1>(y < x || isnan(x), x, y))
GRAFT_CHOICE(fmax, choose<1>(x < y || isnan(x), x, y))
GRAFT_CHOICE(fdim, select(x < y || (x == y && isinf(x)), 0, max(x - y, 0)))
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

} // namespace graft::scalars
