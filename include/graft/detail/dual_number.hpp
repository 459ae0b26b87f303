// The class behind <graft/dual.hpp>, and its arithmetic. Every operation returns a whole Dual, so
// `auto`, `?:` and template deduction behave as they do for double.
#pragma once

#include <graft/detail/derivatives.hpp>
#include <graft/detail/thread_group.hpp>

namespace graft::scalars {

// `threads` is set only by a spread launch. Each of them then holds the value, and every
// threads-th derivative.
template <class T, int N, int threads = 1>
class Dual {
  static_assert(N != 0, "a Dual has room for one derivative or more");
  static_assert(std::is_floating_point_v<RealOf<T>>);

  template <class U>
  using IfConstant = If<std::is_convertible_v<const U &, T>>;
  using Group = ThreadGroup<threads>;
  static constexpr int held = N > 0 ? (N + threads - 1) / threads : N;

public:
  using PlainScalar = Dual;
  using Real = RealOf<T>;
  using Value = T;

  // Like a T, it is uninitialised after `Dual x;` and zero after `Dual x{};`.
  Dual() = default;
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE constexpr Dual(const U &value) : derivatives_{}, value_(constant(value)) {}

  // Has derivative 1 in this direction. A run-time number of derivatives becomes `count` or more.
  GRAFT_INLINE static Dual variable(const T &value, int index, int count = 0,
                                    DualPool<T> *pool = nullptr) {
    if (index < 0 || index >= capacity_of(N))
      refuse(GRAFT_INVALID_ARGUMENT, "the Dual has no room for a derivative of index", index);
    return with_derivatives(
        value, count > index ? count : index + 1, [&](int i) { return Real(i == index); }, pool);
  }

  // Has derivative(0), ..., derivative(count - 1), and zeros after them.
  template <class Derivative>
  GRAFT_INLINE static Dual with_derivatives(const T &value, int count, Derivative derivative,
                                            DualPool<T> *pool = nullptr) {
    if (count < 0 || count > capacity_of(N))
      refuse(GRAFT_INVALID_ARGUMENT, "the Dual has no room for derivatives that number", count);
    Dual x(Uninitialised{}, value);
    x.derivatives_.resize(count, pool);
    for_each_held(padded<T>(count), [&](int place, int i) {
      x.derivatives_.data()[place] = i < count ? T(derivative(i)) : T{};
    });
    return x;
  }

  GRAFT_INLINE constexpr const T &value() const { return value_; }
  // The number of derivatives. With a run-time number, a constant has none.
  GRAFT_INLINE constexpr int size() const { return N > 0 ? N : derivatives_.size(); }
  // Zero from size() on.
  GRAFT_INLINE T derivative(int i) const {
    return i >= 0 && i < size() ? Group::from(i % threads, derivatives_.data()[i / threads]) : T{};
  }

  GRAFT_INLINE Dual operator+() const { return *this; }
  GRAFT_INLINE Dual operator-() const { return of(-value_, Negative{}, *this); }

  GRAFT_INLINE friend Dual operator+(const Dual &a, const Dual &b) {
    return of(a.value_ + b.value_, Sum{}, a, b);
  }
  GRAFT_INLINE friend Dual operator-(const Dual &a, const Dual &b) {
    return of(a.value_ - b.value_, Difference{}, a, b);
  }
  GRAFT_INLINE friend Dual operator*(const Dual &a, const Dual &b) {
    return of(a.value_ * b.value_, Combination{b.value_, a.value_}, a, b);
  }
  GRAFT_INLINE friend Dual operator/(const Dual &a, const Dual &b) {
    const T quotient = a.value_ / b.value_, inverse = 1 / b.value_;
    return of(quotient, Combination{inverse, -quotient * inverse}, a, b);
  }

  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator+(const Dual &a, const U &b) {
    return of(a.value_ + constant(b), Copy{}, a);
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator-(const Dual &a, const U &b) {
    return of(a.value_ - constant(b), Copy{}, a);
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator*(const Dual &a, const U &b) {
    return of(a.value_ * constant(b), times(constant(b)), a);
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator/(const Dual &a, const U &b) {
    return of(a.value_ / constant(b), times(1 / constant(b)), a);
  }

  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator+(const U &a, const Dual &b) {
    return b + a;
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator-(const U &a, const Dual &b) {
    return of(constant(a) - b.value_, Negative{}, b);
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator*(const U &a, const Dual &b) {
    return b * a;
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE friend Dual operator/(const U &a, const Dual &b) {
    const T quotient = constant(a) / b.value_;
    return of(quotient, times(-quotient / b.value_), b);
  }

  GRAFT_INLINE Dual &operator+=(const Dual &b) {
    value_ += b.value_;
    return differentiate(Sum{}, *this, b);
  }
  GRAFT_INLINE Dual &operator-=(const Dual &b) {
    value_ -= b.value_;
    return differentiate(Difference{}, *this, b);
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE Dual &operator+=(const U &b) {
    value_ += constant(b);
    return *this;
  }
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE Dual &operator-=(const U &b) {
    value_ -= constant(b);
    return *this;
  }
  template <class U>
  GRAFT_INLINE Dual &operator*=(const U &b) {
    return *this = *this * b;
  }
  template <class U>
  GRAFT_INLINE Dual &operator/=(const U &b) {
    return *this = *this / b;
  }

  // The chain rule, for functions of your own too. A direction in which an argument is constant
  // gets nothing from it, even if the slope is infinite.
  GRAFT_INLINE static Dual chain(const T &value, const T &slope, const Dual &x) {
    return of(
        value, [&](auto &out, const auto &dx) { multiply_or_zero(out, slope, dx); }, x);
  }
  GRAFT_INLINE static Dual chain(const T &value, const T &x_slope, const Dual &x, const T &y_slope,
                                 const Dual &y) {
    return of(value, SteepCombination{x_slope, y_slope}, x, y);
  }

private:
  friend struct DualAccess;
  struct Uninitialised {};

  GRAFT_INLINE Dual(Uninitialised /*derivatives*/, const T &value) : value_(value) {}

  // A plain number stays one, which is cheaper than a T.
  template <class U>
  GRAFT_INLINE static constexpr auto constant(const U &x) {
    if constexpr (std::is_class_v<U>)
      return std::conditional_t<std::is_class_v<T>, PlainOf<U>, T>(x);
    else
      return static_cast<Real>(x);
  }

  // Calls visit(place, index) for the derivatives that this thread holds. A run-time number of them
  // is `count`.
  template <class Visit>
  GRAFT_INLINE static void for_each_held(int count, Visit visit) {
    if constexpr (N > 0 && held * int{sizeof(T)} <= 1024) {
      GRAFT_UNROLL
      for (int place = 0; place < held; ++place)
        visit(place, place * threads + Group::rank());
    } else {
      for (int place = 0; place < (N > 0 ? held : count); ++place)
        visit(place, place * threads + Group::rank());
    }
  }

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
  struct Combination {
    T x_slope, y_slope;

    template <class Pack>
    GRAFT_INLINE void operator()(Pack &out, const Pack &x, const Pack &y) const {
      out = x_slope * x + y_slope * y;
    }
  };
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
  template <class Slope>
  struct Times {
    Slope slope;

    template <class Pack>
    GRAFT_INLINE void operator()(Pack &out, const Pack &x) const {
      out = slope * x;
    }
  };
  template <class Slope>
  GRAFT_INLINE static Times<Slope> times(const Slope &slope) {
    return {slope};
  }

  template <class Rule, class... Operands>
  GRAFT_INLINE static Dual of(const T &value, const Rule &rule, const Operands &...operands) {
    Dual result(Uninitialised{}, value);
    if constexpr (N > 0)
      transform<held>(rule, result.derivatives_.data(), operands.derivatives_.data()...);
    else
      result.differentiate(rule, operands...);
    return result;
  }

  template <class Rule>
  GRAFT_INLINE void differentiate(const Rule &rule, const Dual &x) {
    derivatives_.resize(x.size(), x.derivatives_.pool());
    transform_range(0, x.size(), rule, derivatives_.data(), x.derivatives_.data());
  }

  // x may be this. The shorter operand is continued with zeros.
  template <class Rule>
  GRAFT_INLINE Dual &differentiate(const Rule &rule, const Dual &x, const Dual &y) {
    if constexpr (N > 0) {
      transform<held>(rule, derivatives_.data(), x.derivatives_.data(), y.derivatives_.data());
    } else {
      const int x_size = x.size(), y_size = y.size();
      const bool is_x_longer = x_size > y_size;
      const int longer = is_x_longer ? x_size : y_size, both = is_x_longer ? y_size : x_size;
      derivatives_.resize(longer, is_x_longer ? x.derivatives_.pool() : y.derivatives_.pool());
      T *out = derivatives_.data();
      const T *dx = x.derivatives_.data(), *dy = y.derivatives_.data();
      transform_range(0, both, rule, out, dx, dy);
      if (__builtin_expect(x_size != y_size, 0))
        transform_range(
            padded<T>(both), longer,
            [&](auto &entry, const auto &d) {
              const std::decay_t<decltype(d)> zero{};
              is_x_longer ? rule(entry, d, zero) : rule(entry, zero, d);
            },
            out, is_x_longer ? dx : dy);
    }
    return *this;
  }

  // They come first, so that a copy's vector loads meet the stores that made them.
  Derivatives<T, held> derivatives_;
  T value_;
};

// For the functions and views that go through the derivatives of this thread.
struct DualAccess {
  template <class D, class Rule, class... Operands>
  GRAFT_INLINE static D of(const typename D::Value &value, const Rule &rule,
                           const Operands &...operands) {
    return D::of(value, rule, operands...);
  }

  // visit(index, derivative), for the first `count`
  template <class D, class Visit>
  GRAFT_INLINE static void for_each_derivative(const D &x, int count, Visit visit) {
    D::for_each_held(count, [&](int place, int i) {
      if (i < count)
        visit(i, i < x.size() ? x.derivatives_.data()[place] : typename D::Value{});
    });
  }
};

} // namespace graft::scalars
