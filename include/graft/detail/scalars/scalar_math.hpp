// What Dual and Ensemble share. Their functions live in graft::scalars, where argument-dependent
// lookup finds them, and where they meet those of the built-in types.
#pragma once

#include <graft/detail/scalars/packs.hpp>
#include <graft/detail/scalars/polygamma.hpp>
#include <graft/error.hpp>

#include <cmath>
#include <cstdio>
#include <limits>
#include <type_traits>

// These put all overloads into the global namespace, where abs(0.5) would otherwise be abs(int).
#include <math.h>
#include <stdlib.h>

namespace graft::scalars {

using std::abs, std::fabs, std::fmin, std::fmax, std::fdim, std::copysign, std::fma;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt, std::erf, std::erfc, std::lgamma, std::tgamma;
using std::ceil, std::floor, std::fmod, std::nearbyint, std::remainder, std::rint, std::round;
using std::exp, std::exp2, std::expm1, std::ldexp, std::log, std::log10, std::log1p, std::log2;
using std::isfinite, std::isinf, std::isnan, std::signbit, std::trunc, std::frexp;

template <class X, class = void>
struct Traits {
  using Plain = X;
  using Real = X;
};
template <class X>
struct Traits<X, std::void_t<typename X::PlainScalar>> {
  using Plain = typename X::PlainScalar;
  using Real = typename X::Real;
};

// The scalar that a view's reference stands for.
template <class X>
using PlainOf = typename Traits<X>::Plain;
// The built-in type at the bottom of a scalar.
template <class X>
using RealOf = typename Traits<X>::Real;
// Of two scalars, the one to which the other converts.
template <class A, class B>
using Wider =
    std::conditional_t<std::is_convertible_v<B, PlainOf<A>>, PlainOf<A>,
                       std::conditional_t<std::is_convertible_v<A, PlainOf<B>>, PlainOf<B>, void>>;

template <bool condition>
using If = std::enable_if_t<condition, int>;
template <class... Types>
using IfBuiltIn = If<(std::is_arithmetic_v<Types> && ...)>;

// A kernel cannot throw, so it says why and fails its launch.
[[noreturn]] GRAFT_HOST_DEVICE inline void refuse(graft_status status, const char *cause,
                                                  int number) {
#ifdef __CUDA_ARCH__
  printf("graft: %s %d (status %d)\n", cause, number, status);
  __trap();
  __builtin_unreachable();
#else
  throw Error(status, cause, ' ', number);
#endif
}

GRAFT_INLINE bool any(bool condition) { return condition; }
GRAFT_INLINE bool all(bool condition) { return condition; }

template <class A, class B, IfBuiltIn<A, B> = 0>
GRAFT_INLINE std::common_type_t<A, B> select(bool condition, A if_true, B if_false) {
  using Result = std::common_type_t<A, B>;
  return condition ? static_cast<Result>(if_true) : static_cast<Result>(if_false);
}

template <class A, class B, class Result = Wider<A, B>, If<std::is_class_v<Result>> = 0>
GRAFT_INLINE Result select(bool condition, A if_true, B if_false) {
  return condition ? Result(static_cast<A &&>(if_true)) : Result(static_cast<B &&>(if_false));
}

// Without any derivatives.
template <class T, IfBuiltIn<T> = 0>
GRAFT_INLINE T value_of(T x) {
  return x;
}

// product = slope * change, but zero where the change is, even if the slope is infinite or NaN.
template <class Pack, class T, IfBuiltIn<T> = 0>
GRAFT_INLINE void multiply_or_zero(Pack &product, T slope, const Pack &change) {
  product = change == 0 ? Pack{} : slope * change;
}

template <class Scalar>
struct LimitsOf : std::numeric_limits<RealOf<Scalar>> {
  static constexpr bool is_iec559 = false;

  // Through a constant, since device code cannot call the standard library's.
#define GRAFT_LIMIT(name)                                                                          \
  static constexpr auto real_##name = std::numeric_limits<RealOf<Scalar>>::name();                 \
  GRAFT_HOST_DEVICE static constexpr Scalar name() { return RealOf<Scalar>{real_##name}; }

  GRAFT_LIMIT(min)
  GRAFT_LIMIT(max)
  GRAFT_LIMIT(lowest)
  GRAFT_LIMIT(epsilon)
  GRAFT_LIMIT(round_error)
  GRAFT_LIMIT(infinity)
  GRAFT_LIMIT(quiet_NaN)
  GRAFT_LIMIT(signaling_NaN)
  GRAFT_LIMIT(denorm_min)
#undef GRAFT_LIMIT
};

// What follows from the rest of a Dual's or an Ensemble's functions. As friends, these outrank the
// standard library's templates, and take a plain number in any place.
// NOLINTBEGIN(bugprone-macro-parentheses,performance-unnecessary-value-param)
#define GRAFT_DERIVED_FUNCTIONS(Scalar)                                                            \
  GRAFT_INLINE Scalar &operator++() { return *this += 1; }                                         \
  GRAFT_INLINE Scalar &operator--() { return *this -= 1; }                                         \
  GRAFT_INLINE Scalar operator++(int) {                                                            \
    const Scalar old = *this;                                                                      \
    ++*this;                                                                                       \
    return old;                                                                                    \
  }                                                                                                \
  GRAFT_INLINE Scalar operator--(int) {                                                            \
    const Scalar old = *this;                                                                      \
    --*this;                                                                                       \
    return old;                                                                                    \
  }                                                                                                \
  GRAFT_INLINE friend Scalar clamp(const Scalar &x, const Scalar &low, const Scalar &high) {       \
    return min(max(x, low), high);                                                                 \
  }                                                                                                \
  GRAFT_INLINE friend Scalar scalbn(const Scalar &x, int exponent) { return ldexp(x, exponent); }  \
  GRAFT_INLINE friend Scalar modf(Scalar x, Scalar *whole) {                                       \
    *whole = trunc(x);                                                                             \
    return select(isinf(x), 0, x - *whole);                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses,performance-unnecessary-value-param)

} // namespace graft::scalars
