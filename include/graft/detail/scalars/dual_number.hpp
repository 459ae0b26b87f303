// The class behind <graft/dual.hpp>, and its arithmetic. Every operation returns a whole Dual, so
// `auto`, `?:` and template deduction behave as they do for double.
#pragma once

#include <graft/detail/scalars/derivatives.hpp>
#include <graft/detail/scalars/dual_rules.hpp>
#include <graft/detail/scalars/thread_group.hpp>

namespace graft::scalars {

// `threads` is set only by a spread launch. Each of them then holds the value, and every
// threads-th derivative.
template <class T, int N, int threads = 1>
class Dual { // NOLINT(bugprone-exception-escape): a move copies, and a pool may run out
  static_assert(N != 0, "a Dual has room for one derivative or more");
  static_assert(std::is_floating_point_v<RealOf<T>>);

  // Plain numbers go by value instead, since device code cannot refer to a host's constexpr.
  template <class U>
  using IfConstant =
      If<std::is_class_v<U> && std::is_class_v<T> && std::is_convertible_v<const U &, T>>;
  using Group = ThreadGroup<threads>;
  static constexpr int held = N > 0 ? (N + threads - 1) / threads : N;

public:
  using PlainScalar = Dual;
  using Real = RealOf<T>;
  using Value = T;

  // Like a T, it is uninitialised after `Dual x;` and zero after `Dual x{};`.
  Dual() = default;
  GRAFT_INLINE constexpr Dual(Real value) : derivatives_{}, value_(value) {}
  template <class U, IfConstant<U> = 0>
  GRAFT_INLINE constexpr Dual(const U &value) : derivatives_{}, value_(value) {}

  // In place, since a large temporary would be cleared and then copied.
  GRAFT_INLINE Dual &operator=(Real value) {
    value_ = value;
    derivatives_.clear();
    return *this;
  }

  // NOLINTBEGIN(performance-unnecessary-value-param)
  // Has derivative 1 in this direction. A run-time number of derivatives becomes `count` or more.
  GRAFT_INLINE static Dual variable(T value, int index, int count = 0,
                                    DualPool<T> *pool = nullptr) {
    if (index < 0 || index >= capacity_of(N))
      refuse(GRAFT_INVALID_ARGUMENT, "the Dual has no room for a derivative of index", index);
    return with_derivatives(
        value, count > index ? count : index + 1, [&](int i) { return Real(i == index); }, pool);
  }

  // Has derivative(0), ..., derivative(count - 1), and zeros after them.
  template <class Derivative>
  GRAFT_INLINE static Dual with_derivatives(T value, int count, Derivative derivative,
                                            DualPool<T> *pool = nullptr) {
    if (count < 0 || count > capacity_of(N))
      refuse(GRAFT_INVALID_ARGUMENT, "the Dual has no room for derivatives that number", count);
    Dual x(Uninitialised{}, value);
    x.derivatives_.fill(count, pool, [&](int place) {
      return index_at(place) < count ? T(derivative(index_at(place))) : T{};
    });
    return x;
  }
  // NOLINTEND(performance-unnecessary-value-param)

  GRAFT_INLINE constexpr const T &value() const { return value_; }
  // The number of derivatives. With a run-time number, a constant has none.
  GRAFT_INLINE constexpr int size() const { return N > 0 ? N : derivatives_.size(); }
  // Zero from size() on.
  GRAFT_INLINE T derivative(int i) const {
    return i >= 0 && i < size() ? Group::from(i % threads, derivatives_[i / threads]) : T{};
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
    const T product = a.value_ * b.value_;
    if constexpr (has_derivatives<T>)
      if (__builtin_expect(any(product == 0), false))
        return product_at_zero(a, b);
    return of(product, Combination<T>{b.value_, a.value_}, a, b);
  }
  GRAFT_INLINE friend Dual operator/(const Dual &a, const Dual &b) {
    const T quotient = a.value_ / b.value_, inverse = 1 / b.value_, slope = -quotient * inverse;
    if ((!has_derivatives<T> && are_in_range(slope)) ||
        (are_in_range(inverse) && all(is_in_range(slope) || a.value_ == 0)))
      return of(quotient, Combination<T>{inverse, slope}, a, b);
    const WideCombination<T> wide{quotient_slope<T>(quotient, inverse, 1, b.value_),
                                  quotient_slope<T>(quotient, slope, -quotient, b.value_)};
    return of(quotient, wide, a, b);
  }

  GRAFT_INLINE Dual &operator+=(const Dual &b) {
    value_ += b.value_;
    derivatives_.assign(Sum{}, derivatives_, b.derivatives_);
    return *this;
  }
  GRAFT_INLINE Dual &operator-=(const Dual &b) {
    value_ -= b.value_;
    derivatives_.assign(Difference{}, derivatives_, b.derivatives_);
    return *this;
  }
  GRAFT_INLINE Dual &operator*=(const Dual &b) { return *this = *this * b; }
  GRAFT_INLINE Dual &operator/=(const Dual &b) { return *this = *this / b; }

  // With a constant c: a plain number, or what converts to a T.
#define GRAFT_MIXED(Template, Constant)                                                            \
  Template GRAFT_INLINE friend Dual operator+(const Dual &x, Constant c) {                         \
    return of(x.value_ + c, Copy{}, x);                                                            \
  }                                                                                                \
  Template GRAFT_INLINE friend Dual operator-(const Dual &x, Constant c) {                         \
    return of(x.value_ - c, Copy{}, x);                                                            \
  }                                                                                                \
  Template GRAFT_INLINE friend Dual operator*(const Dual &x, Constant c) {                         \
    return of(x.value_ * c, times(c), x);                                                          \
  }                                                                                                \
  Template GRAFT_INLINE friend Dual operator/(const Dual &x, Constant c) {                         \
    const T quotient = x.value_ / c;                                                               \
    const auto inverse = 1 / c;                                                                    \
    if (are_in_range(inverse))                                                                     \
      return of(quotient, times(inverse), x);                                                      \
    return of(quotient, quotient_slope<T>(quotient, inverse, 1, c), x);                            \
  }                                                                                                \
  Template GRAFT_INLINE friend Dual operator+(Constant c, const Dual &x) { return x + c; }         \
  Template GRAFT_INLINE friend Dual operator-(Constant c, const Dual &x) {                         \
    return of(c - x.value_, Negative{}, x);                                                        \
  }                                                                                                \
  Template GRAFT_INLINE friend Dual operator*(Constant c, const Dual &x) { return x * c; }         \
  Template GRAFT_INLINE friend Dual operator/(Constant c, const Dual &x) {                         \
    const T quotient = c / x.value_, slope = -quotient / x.value_;                                 \
    if (are_in_range(slope))                                                                       \
      return of(quotient, Tame<T>{slope}, x);                                                      \
    return of(quotient, quotient_slope<T>(quotient, slope, -quotient, x.value_), x);               \
  }                                                                                                \
  Template GRAFT_INLINE Dual &operator+=(Constant c) {                                             \
    value_ += c;                                                                                   \
    return *this;                                                                                  \
  }                                                                                                \
  Template GRAFT_INLINE Dual &operator-=(Constant c) {                                             \
    value_ -= c;                                                                                   \
    return *this;                                                                                  \
  }                                                                                                \
  Template GRAFT_INLINE Dual &operator*=(Constant c) { return *this = *this * c; }                 \
  Template GRAFT_INLINE Dual &operator/=(Constant c) { return *this = *this / c; }
#define GRAFT_FOR_CONSTANT template <class U, IfConstant<U> = 0>
  GRAFT_MIXED(, Real)
  GRAFT_MIXED(GRAFT_FOR_CONSTANT, const U &)
#undef GRAFT_FOR_CONSTANT
#undef GRAFT_MIXED

  GRAFT_DERIVED_FUNCTIONS(Dual)

  // The chain rule, for functions of your own too. A direction in which an argument is constant
  // gets nothing from it, even if the slope is infinite.
  GRAFT_INLINE static Dual chain(const T &value, const T &slope, const Dual &x) {
    return of(value, Steep<T>{slope}, x);
  }
  GRAFT_INLINE static Dual chain(const T &value, const T &x_slope, const Dual &x, const T &y_slope,
                                 const Dual &y) {
    return of(value, SteepCombination<T>{x_slope, y_slope}, x, y);
  }

private:
  friend struct DualAccess;
  struct Uninitialised {};

  GRAFT_INLINE Dual(Uninitialised /*derivatives*/, const T &value) : value_(value) {}

  GRAFT_INLINE static int index_at(int place) { return place * threads + Group::rank(); }

  template <class Slope>
  GRAFT_INLINE static Times<PlainOf<Slope>> times(const Slope &slope) {
    return {slope};
  }

  template <class Rule, class... Operands>
  GRAFT_INLINE static Dual of(const T &value, const Rule &rule, const Operands &...operands) {
    Dual result(Uninitialised{}, value);
    result.derivatives_.assign(rule, operands.derivatives_...);
    return result;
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
    x.derivatives_.for_each(count, [&](int place, const typename D::Value &derivative) {
      if (D::index_at(place) < count)
        visit(D::index_at(place), derivative);
    });
  }
};

} // namespace graft::scalars
