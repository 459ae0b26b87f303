// How an operation's derivatives follow from its operands'. A rule acts on one derivative, or on a
// pack of them.
#pragma once

#include <graft/detail/scalars/scalar_math.hpp>

#include <cstdint>
#include <cstring>
#include <utility>

namespace graft::scalars {

struct Negative {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x) const {
    out = -x;
  }
};

struct Sum {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
    out = x + y;
  }
};

struct Difference {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
    out = x - y;
  }
};

template <class Slope>
struct Times {
  Slope slope;

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x) const {
    out = slope * x;
  }
};

template <class T>
struct Combination {
  T x_slope, y_slope;

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
    out = x_slope * x + y_slope * y;
  }
};

// For slopes that may be infinite.
template <class T>
struct Steep {
  T slope;

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x) const {
    multiply_or_zero(out, slope, x);
  }
};

template <class T>
struct SteepCombination {
  T x_slope, y_slope;

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
    Pack from_x, from_y;
    multiply_or_zero(from_x, x_slope, x);
    multiply_or_zero(from_y, y_slope, y);
    out = from_x + from_y;
  }
};

// ---- Slopes that leave the range of numbers, although their product with a derivative may not

template <class T>
using ValueOf = decltype(value_of(std::declval<T>()));
template <class T>
inline constexpr bool has_derivatives = !std::is_same_v<ValueOf<T>, T>;

// Not the least normal number, which Intel's compilers take for the same as zero in a comparison.
template <class T>
struct Precise {
  static constexpr RealOf<T> least = 2 * LimitsOf<T>::real_min;
};

// Whether a slope has all its digits. One with derivatives of its own must leave room for them,
// and they grow as fast as its cube.
template <class T>
GRAFT_INLINE auto is_in_range(const T &slope) {
  using Real = RealOf<T>;
  constexpr auto narrow = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p-30 : 0x1p-250);
  constexpr Real least = has_derivatives<T> ? narrow : Precise<T>::least, most = 1 / least;
  const auto size = fabs(value_of(slope));
  return size >= least && size <= most;
}

// In all lanes. A test of the exponent's bits leaves the floating-point units to the derivatives.
template <class T>
GRAFT_INLINE bool are_in_range(const T &slope) {
  if constexpr (pack_size < T >> 1) {
    constexpr int largest = 2 * LimitsOf<T>::max_exponent - 1;
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits;
    memcpy(&bits, &slope, sizeof bits);
    const auto exponent = static_cast<int>(bits << 1 >> LimitsOf<T>::digits);
    return __builtin_expect(exponent > 0 && exponent < largest - 2, true);
  } else {
    return __builtin_expect(all(is_in_range(slope)), true);
  }
}

// For slopes that are in range. Their own derivatives may still be infinite.
template <class T>
using Tame = std::conditional_t<has_derivatives<T>, Steep<T>, Times<T>>;
template <class T>
using TameCombination = std::conditional_t<has_derivatives<T>, SteepCombination<T>, Combination<T>>;

template <class T>
struct Fraction {
  T numerator, denominator;
};

// A slope as two factors, which are applied one after the other.
template <class T>
struct WideSlope {
  T first, second;
  ValueOf<T> ignored; // infinity where the function is so flat that this counts as zero, else NaN

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &change) const {
    const auto is_ignored = change == ignored || change == -ignored;
    Pack partway;
    if constexpr (std::is_class_v<T>)
      multiply_or_zero(partway, first, select(is_ignored, 0, change));
    else
      multiply_or_zero(partway, first, Pack(is_ignored ? Pack{} : change));
    multiply_or_zero(out, second, partway);
  }
};

// For a function with this value, whose slope is also the fraction.
//
// - Each factor is the square root of the slope's size, so a derivative that starts and ends in
//   range stays there.
// - An infinite argument has overflowed. The value has too, or else the function is flat there.
// - At a pole the slope is NaN. Infinity would pass for an overflow, and make 1 / (1 / x) flat.
template <class T, class Condition> // NOLINTNEXTLINE(performance-unnecessary-value-param)
GRAFT_SELDOM WideSlope<T> widen(ValueOf<T> value, Condition has_infinite_argument, T slope,
                                Fraction<T> fraction) {
  constexpr RealOf<T> infinity = LimitsOf<T>::real_infinity, nan = LimitsOf<T>::real_quiet_NaN;
  const auto is_wide = !is_in_range(slope), has_overflowed = is_wide && has_infinite_argument;
  const ValueOf<T> above = sqrt(fabs(value_of(fraction.numerator))),
                   below = sqrt(fabs(value_of(fraction.denominator))), mean = above * below;
  const auto splits = is_wide && !has_overflowed && above / below > 0 && isfinite(above / below);
  const auto is_flat = isfinite(value) && (has_overflowed || (is_wide && isinf(below)));

  T first = select(splits, fraction.numerator / mean, slope);
  first = select(below == 0 && isinf(value), nan, first);
  first = select(is_flat, 0, select(has_overflowed, value, first));
  return {first, select(splits, mean / fraction.denominator, 1), select(is_flat, infinity, nan)};
}

template <class T>
struct WideCombination {
  WideSlope<T> x_slope, y_slope;

  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
    Pack from_x, from_y;
    x_slope(from_x, x);
    y_slope(from_y, y);
    out = from_x + from_y;
  }
};

// A slope of a quotient by b, which is numerator / b.
template <class T>
GRAFT_INLINE WideSlope<T> quotient_slope(const T &quotient, const T &slope, const T &numerator,
                                         const T &b) {
  return widen<T>(value_of(quotient), isinf(b), slope, {numerator, b});
}

} // namespace graft::scalars
