// The functions of <cmath> with one argument, for Dual.
#pragma once

#include <graft/detail/scalars/dual_number.hpp>
#include <graft/detail/scalars/dual_slopes.hpp>

namespace graft::scalars {

// Slopes are in terms of x and the function's value y. This is for one that has all its digits
// wherever the value does.
#define GRAFT_SLOPE(name, slope)                                                                   \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE Dual<T, N, threads> name(const Dual<T, N, threads> &argument) {                     \
    using Real [[maybe_unused]] = RealOf<T>;                                                       \
    const T &x = argument.value(), y = name(x);                                                    \
    return Dual<T, N, threads>::chain(y, slope, argument);                                         \
  }
// One that may leave the range, and is then taken from the Fraction that follows it.
#define GRAFT_WIDE_SLOPE(name, formula, ...)                                                       \
  template <class T, int N, int threads>                                                           \
  GRAFT_INLINE Dual<T, N, threads> name(const Dual<T, N, threads> &argument) {                     \
    using Real [[maybe_unused]] = RealOf<T>;                                                       \
    using D = Dual<T, N, threads>;                                                                 \
    const T &x = argument.value(), y = name(x), slope = formula;                                   \
    if (are_in_range(slope))                                                                       \
      return DualAccess::of<D>(y, Tame<T>{slope}, argument);                                       \
    return DualAccess::of<D>(y, widen<T>(value_of(y), isinf(x), slope, __VA_ARGS__), argument);    \
  }
#define GRAFT_RATIO(name, above, below) GRAFT_WIDE_SLOPE(name, (above) / (below), {above, below})
#define GRAFT_LN_2 Real(0.693147180559945309417232121458176568L)
#define GRAFT_LOG2_E Real(1.442695040888963407359924681001892137L)
#define GRAFT_LOG10_E Real(0.434294481903251827651128918916605082L)
#define GRAFT_BELL Real(1.128379167095512573896158903121545172L)

GRAFT_SLOPE(sin, cos(x))
GRAFT_SLOPE(cos, -sin(x))
GRAFT_SLOPE(tan, 1 + y * y)
GRAFT_SLOPE(asin, 1 / sqrt(one_minus_square(x)))
GRAFT_SLOPE(acos, -1 / sqrt(one_minus_square(x)))
GRAFT_SLOPE(sinh, cosh(x))
GRAFT_SLOPE(cosh, sinh(x))
GRAFT_RATIO(sqrt, Real(0.5), y)
GRAFT_RATIO(log, Real(1), x)
GRAFT_RATIO(log2, GRAFT_LOG2_E, x)
GRAFT_RATIO(log10, GRAFT_LOG10_E, x)
GRAFT_RATIO(log1p, Real(1), 1 + x)
GRAFT_RATIO(asinh, Real(1), hypot(x, Real(1)))
GRAFT_RATIO(acosh, Real(1), sqrt(x - 1) * sqrt(x + 1))
GRAFT_RATIO(atanh, Real(1), one_minus_square(x))
GRAFT_WIDE_SLOPE(cbrt, 1 / (3 * y * y), over_square(Real(1) / 3, y))
GRAFT_WIDE_SLOPE(atan, 1 / (1 + x * x), over_square<T>(1, hypot(x, Real(1))))
GRAFT_WIDE_SLOPE(tanh, squared_sech(x), over_square<T>(1, cosh(x)))
GRAFT_WIDE_SLOPE(exp, y, exponential(1, x))
GRAFT_WIDE_SLOPE(expm1, exp(x), exponential(1, x))
GRAFT_WIDE_SLOPE(exp2, GRAFT_LN_2 *y, exponential<T>(GRAFT_LN_2, GRAFT_LN_2 *x))
GRAFT_WIDE_SLOPE(erf, GRAFT_BELL *exp(-x *x), exponential<T>(GRAFT_BELL, -x *x))
GRAFT_WIDE_SLOPE(erfc, -GRAFT_BELL *exp(-x *x), exponential<T>(-GRAFT_BELL, -x *x))
GRAFT_WIDE_SLOPE(lgamma, polygamma(0, x), digamma(x))
GRAFT_WIDE_SLOPE(tgamma, polygamma(0, x) * y, times_digamma(y, x))
#undef GRAFT_BELL
#undef GRAFT_LOG10_E
#undef GRAFT_LOG2_E
#undef GRAFT_LN_2
#undef GRAFT_RATIO
#undef GRAFT_WIDE_SLOPE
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

// The first of its value and derivatives that is not zero. It has the sign that x takes after a
// small step, in a direction that is the same for every x.
template <class T>
GRAFT_INLINE ValueOf<T> leading_term(const T &x) {
  if constexpr (has_derivatives<T>) {
    ValueOf<T> term = leading_term(x.value());
    for (int i = 0; i < x.size() && any(term == 0); ++i)
      term = select(term == 0, leading_term(x.derivative(i)), term);
    return term;
  } else {
    return x;
  }
}

// At a corner, first derivatives are the mean of both sides. Second ones depend on the squares of
// slopes, which that would lose, so a nested Dual keeps to the side that leading_term gives.
template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> fabs(const Dual<T, N, threads> &x) {
  using Real = RealOf<T>;
  if constexpr (has_derivatives<T>)
    return select(leading_term(x) < 0, -x, x) + 0; // the sum turns -0 into 0
  else
    return x.chain(fabs(x.value()), select(x > 0, Real(1), select(x < 0, Real(-1), Real(0))), x);
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> abs(const Dual<T, N, threads> &x) {
  return fabs(x);
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> polygamma(int order, const Dual<T, N, threads> &x) {
  return x.chain(polygamma(order, x.value()), polygamma(order + 1, x.value()), x);
}

// A power that spans the whole range takes three factors.
template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> ldexp(const Dual<T, N, threads> &x, int exponent) {
  const T y = ldexp(x.value(), exponent), third = ldexp(RealOf<T>(1), exponent / 3);
  return x.chain(y, ldexp(RealOf<T>(1), exponent - exponent / 3 * 2),
                 x.chain(y, third, x.chain(y, third, x)));
}

template <class T, int N, int threads>
GRAFT_INLINE Dual<T, N, threads> frexp(const Dual<T, N, threads> &x, int *exponent) {
  frexp(value_of(x), exponent);
  return ldexp(x, -*exponent);
}

} // namespace graft::scalars
