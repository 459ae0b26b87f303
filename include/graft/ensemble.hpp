// Ensemble<T, S> carries S samples through one run of code that is templated on its scalar type.
// It needs no linking, and works in host and device code.
//
// A comparison gives a Mask, which is not a condition: write select(mask, a, b), or branch on
// any(mask) or all(mask). After `using graft::select, graft::any, graft::all`, the same code takes
// plain numbers too.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_BEGIN_EXACT

#include <graft/detail/scalars/scalar_math.hpp>
#include <graft/detail/scalars/scalar_text.hpp>
#include <graft/lanes.hpp>

namespace graft::scalars {

// The lanes of the result are function(0), function(1), ...
template <class Result, class Function>
GRAFT_INLINE Result lane_by_lane(Function function) {
  Result result;
  for (int lane = 0; lane < Result::size(); ++lane)
    result[lane] = function(lane);
  return result;
}

// Of a comparison of Ensemble<T, S>.
template <class T, int S>
class Mask {
public:
  Mask() = default;
  GRAFT_INLINE constexpr Mask(bool all) : lanes_{} {
    for (bool &lane : lanes_)
      lane = all;
  }

  GRAFT_INLINE static constexpr int size() { return S; }
  GRAFT_INLINE bool &operator[](int lane) { return lanes_[lane]; }
  GRAFT_INLINE bool operator[](int lane) const { return lanes_[lane]; }

  // The lanes may disagree: use select, any or all.
  explicit operator bool() const = delete;

  // Both sides are always evaluated.
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define GRAFT_LOGIC(name, on_bits)                                                                 \
  GRAFT_INLINE friend Mask operator name(const Mask &a, const Mask &b) {                           \
    return lane_by_lane<Mask>([&](int lane) { return int(a[lane]) on_bits int(b[lane]); });        \
  }                                                                                                \
  GRAFT_INLINE friend Mask operator name(bool a, const Mask &b) { return Mask(a) name b; }         \
  GRAFT_INLINE friend Mask operator name(const Mask &a, bool b) { return a name Mask(b); }
  // NOLINTEND(bugprone-macro-parentheses)
  GRAFT_LOGIC(&&, &)
  GRAFT_LOGIC(||, |)
  GRAFT_LOGIC(&, &)
  GRAFT_LOGIC(|, |)
  GRAFT_LOGIC(^, ^)
  GRAFT_LOGIC(==, ==)
  GRAFT_LOGIC(!=, !=)
#undef GRAFT_LOGIC
  GRAFT_INLINE Mask &operator&=(const Mask &b) { return *this = *this & b; }
  GRAFT_INLINE Mask &operator|=(const Mask &b) { return *this = *this | b; }
  GRAFT_INLINE Mask operator!() const { return *this == false; }

private:
  bool lanes_[S];
};

template <class T, int S>
GRAFT_INLINE bool any(const Mask<T, S> &mask) {
  bool found = false;
  for (int lane = 0; lane < S; ++lane)
    found |= mask[lane];
  return found;
}

template <class T, int S>
GRAFT_INLINE bool all(const Mask<T, S> &mask) {
  return !any(!mask);
}

// Like a T, it is uninitialised after `Ensemble x;` and zero after `Ensemble x{};`.
template <class T, int S>
class Ensemble {
  static_assert(std::is_floating_point_v<T>, "for derivatives, write Dual<Ensemble<T, S>, N>");
  static_assert(S >= 1);

public:
  using PlainScalar = Ensemble;
  using Real = T;

  Ensemble() = default;
  GRAFT_INLINE constexpr Ensemble(T all) : lanes_{} {
    if (__builtin_is_constant_evaluated())
      for (T &lane : lanes_)
        lane = all;
    else // subtracting zero spreads it over a pack, and keeps its sign
      transform<S>([&](auto &out) { out = all - std::decay_t<decltype(out)>{}; }, lanes_);
  }

  GRAFT_INLINE static constexpr int size() { return S; }
  GRAFT_INLINE constexpr T &operator[](int lane) { return lanes_[lane]; }
  GRAFT_INLINE constexpr const T &operator[](int lane) const { return lanes_[lane]; }

#define GRAFT_ARITHMETIC(op)                                                                       \
  GRAFT_INLINE friend Ensemble operator op(const Ensemble &a, const Ensemble &b) {                 \
    return of([](auto &out, const auto &x, const auto &y) { out = x op y; }, a, b);                \
  }                                                                                                \
  GRAFT_INLINE friend Ensemble operator op(const Ensemble &a, T y) {                               \
    return of([y](auto &out, const auto &x) { out = x op y; }, a);                                 \
  }                                                                                                \
  GRAFT_INLINE friend Ensemble operator op(T x, const Ensemble &b) {                               \
    return of([x](auto &out, const auto &y) { out = x op y; }, b);                                 \
  }                                                                                                \
  GRAFT_INLINE Ensemble &operator op##=(const Ensemble &b) {                                       \
    transform<S>([](auto &out, const auto &x, const auto &y) { out = x op y; }, lanes_, lanes_,    \
                 b.lanes_);                                                                        \
    return *this;                                                                                  \
  }
  GRAFT_ARITHMETIC(+)
  GRAFT_ARITHMETIC(-)
  GRAFT_ARITHMETIC(*)
  GRAFT_ARITHMETIC(/)
#undef GRAFT_ARITHMETIC

  GRAFT_INLINE Ensemble operator+() const { return *this; }
  GRAFT_INLINE Ensemble operator-() const {
    return of([](auto &out, const auto &x) { out = -x; }, *this);
  }

#define GRAFT_COMPARISON(op)                                                                       \
  GRAFT_INLINE friend Mask<T, S> operator op(const Ensemble &a, const Ensemble &b) {               \
    return lane_by_lane<Mask<T, S>>([&](int lane) { return a[lane] op b[lane]; });                 \
  }
  GRAFT_COMPARISON(==)
  GRAFT_COMPARISON(!=)
  GRAFT_COMPARISON(<)
  GRAFT_COMPARISON(<=)
  GRAFT_COMPARISON(>)
  GRAFT_COMPARISON(>=)
#undef GRAFT_COMPARISON

  // As friends they take a plain number in any place.
#define GRAFT_BINARY(name, expression)                                                             \
  GRAFT_INLINE friend Ensemble name(const Ensemble &a, const Ensemble &b) {                        \
    return lane_by_lane<Ensemble>([&](int lane) {                                                  \
      const T x = a[lane], y = b[lane];                                                            \
      return expression;                                                                           \
    });                                                                                            \
  }
  GRAFT_BINARY(min, y < x ? y : x)
  GRAFT_BINARY(max, x < y ? y : x)
  GRAFT_BINARY(fmin, std::fmin(x, y))
  GRAFT_BINARY(fmax, std::fmax(x, y))
  GRAFT_BINARY(fdim, std::fdim(x, y))
  GRAFT_BINARY(pow, std::pow(x, y))
  GRAFT_BINARY(atan2, std::atan2(x, y))
  GRAFT_BINARY(hypot, std::hypot(x, y))
  GRAFT_BINARY(fmod, std::fmod(x, y))
  GRAFT_BINARY(remainder, std::remainder(x, y))
  GRAFT_BINARY(copysign, std::copysign(x, y))
#undef GRAFT_BINARY

  GRAFT_INLINE friend Ensemble hypot(const Ensemble &a, const Ensemble &b, const Ensemble &c) {
    return hypot(hypot(a, b), c);
  }
  GRAFT_INLINE friend Ensemble fma(const Ensemble &a, const Ensemble &b, const Ensemble &c) {
    return lane_by_lane<Ensemble>([&](int lane) { return std::fma(a[lane], b[lane], c[lane]); });
  }
  GRAFT_DERIVED_FUNCTIONS(Ensemble)

  GRAFT_INLINE friend void multiply_or_zero(Ensemble &product, const Ensemble &slope,
                                            const Ensemble &change) {
    product = of([](auto &out, const auto &s,
                    const auto &c) { out = c == 0 ? std::decay_t<decltype(out)>{} : s * c; },
                 slope, change);
  }

private:
  template <class Operation, class... Operands>
  GRAFT_INLINE static Ensemble of(Operation operation, const Operands &...operands) {
    Ensemble result;
    transform<S>(operation, result.lanes_, operands.lanes_...);
    return result;
  }

  T lanes_[S];
};

#define GRAFT_UNARY(name)                                                                          \
  template <class T, int S>                                                                        \
  GRAFT_INLINE auto name(const Ensemble<T, S> &x) {                                                \
    constexpr bool is_test = std::is_same_v<decltype(std::name(x[0])), bool>;                      \
    using Result = std::conditional_t<is_test, Mask<T, S>, Ensemble<T, S>>;                        \
    return lane_by_lane<Result>([&](int lane) { return std::name(x[lane]); });                     \
  }
// clang-format off
GRAFT_UNARY(abs) GRAFT_UNARY(fabs) GRAFT_UNARY(sqrt) GRAFT_UNARY(cbrt) GRAFT_UNARY(exp)
GRAFT_UNARY(exp2) GRAFT_UNARY(expm1) GRAFT_UNARY(log) GRAFT_UNARY(log2) GRAFT_UNARY(log10)
GRAFT_UNARY(log1p) GRAFT_UNARY(sin) GRAFT_UNARY(cos) GRAFT_UNARY(tan) GRAFT_UNARY(asin)
GRAFT_UNARY(acos) GRAFT_UNARY(atan) GRAFT_UNARY(sinh) GRAFT_UNARY(cosh) GRAFT_UNARY(tanh)
GRAFT_UNARY(asinh) GRAFT_UNARY(acosh) GRAFT_UNARY(atanh) GRAFT_UNARY(erf) GRAFT_UNARY(erfc)
GRAFT_UNARY(tgamma) GRAFT_UNARY(lgamma) GRAFT_UNARY(floor) GRAFT_UNARY(ceil) GRAFT_UNARY(trunc)
GRAFT_UNARY(round) GRAFT_UNARY(rint) GRAFT_UNARY(nearbyint) GRAFT_UNARY(isfinite) GRAFT_UNARY(isinf)
GRAFT_UNARY(isnan) GRAFT_UNARY(signbit)
#undef GRAFT_UNARY

template <class T, int S>
GRAFT_INLINE Ensemble<T, S> ldexp(const Ensemble<T, S> &x, int exponent) {
  return lane_by_lane<Ensemble<T, S>>([&](int lane) { return std::ldexp(x[lane], exponent); });
}
// clang-format on

template <class T, int S>
GRAFT_INLINE Ensemble<T, S> polygamma(int order, const Ensemble<T, S> &x) {
  return lane_by_lane<Ensemble<T, S>>([&](int lane) { return polygamma(order, x[lane]); });
}

template <class T, int S>
GRAFT_INLINE Ensemble<T, S> value_of(const Ensemble<T, S> &x) {
  return x;
}

template <class T, int S, class A, class B,
          If<std::is_convertible_v<Wider<A, B>, Ensemble<T, S>>> = 0>
GRAFT_INLINE Ensemble<T, S> select(const Mask<T, S> &mask, A if_true, B if_false) {
  const Ensemble<T, S> &a = if_true, &b = if_false;
  return lane_by_lane<Ensemble<T, S>>([&](int lane) { return mask[lane] ? a[lane] : b[lane]; });
}

// As {1, 2, 3}. A plain number is read into every lane.
template <class T, int S>
std::ostream &operator<<(std::ostream &out, const Ensemble<T, S> &x) {
  return write_field(out, [&](std::ostream &text) {
    write_list(text, '{', '}', S, [&](int lane) { return x[lane]; });
  });
}

template <class T, int S>
std::istream &operator>>(std::istream &in, Ensemble<T, S> &x) {
  Ensemble<T, S> found{};
  if (int count = 0; read_mark(in >> std::ws, '{')) {
    read_list<T>(in, '}', [&](T lane) {
      if (count < S)
        found[count] = lane;
      return ++count <= S;
    });
    if (count != S)
      in.setstate(std::ios::failbit);
  } else if (T all{}; in >> all) {
    found = all;
  }
  if (in)
    x = found;
  return in;
}

} // namespace graft::scalars

namespace graft {

using scalars::all, scalars::any, scalars::select, scalars::value_of;
using scalars::Ensemble, scalars::Mask, scalars::RealOf;

template <class T, int S>
struct LanesOf<Ensemble<T, S>> {
  using Real = T;
  static constexpr int count = S;

  GRAFT_HOST_DEVICE static Real &of(Ensemble<T, S> &scalar, int lane) { return scalar[lane]; }
};

} // namespace graft

template <class T, int S> // NOLINTNEXTLINE(bugprone-std-namespace-modification)
struct std::numeric_limits<graft::Ensemble<T, S>>
    : graft::scalars::LimitsOf<graft::Ensemble<T, S>> {};

GRAFT_END_EXACT
