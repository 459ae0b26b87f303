// <graft/dual.hpp> against the complex step and closed forms.
#include <graft/dual.hpp>

#include <gsl/gsl_sf_psi.h>

#include <algorithm>
#include <complex>
#include <iomanip>
#include <random>
#include <thread>

#include "support/heap.hpp"
#include "support/throws.hpp"

#include "support/harness.hpp"

using graft::Dual;
using graft::dynamic;
using graft::up_to;

namespace {

using Complex = std::complex<double>;
using Pair = Dual<double, 2>;
using Twice = Dual<Dual<double, 1>, 1>;

Twice twice(double x) { return Twice::variable(Dual<double, 1>::variable(x, 0), 0); }

#define ASSERT_CLOSE(value, expected)                                                              \
  ASSERT_NEAR(value, expected, 1e-13 * std::fabs(expected) + 1e-300)

// A second derivative is checked by the Cauchy integral of the function on a small circle.
template <class Function>
void check_analytic(Function f, double low, double high) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 5; ++trial) {
    const double x = std::uniform_real_distribution(low, high)(random), radius = 0.02;
    const Twice y = f(twice(x));
    ASSERT_CLOSE(y.value().value(), f(x));
    ASSERT_CLOSE(y.value().derivative(0), f(Complex(x, 1e-100)).imag() / 1e-100);
    ASSERT_CLOSE(y.derivative(0).value(), y.value().derivative(0));
    Complex integral = 0;
    for (int k = 0; k < 32; ++k)
      integral += f(x + std::polar(radius, M_PI * k / 16)) * std::polar(1.0, -M_PI * k / 8);
    ASSERT_NEAR(y.derivative(0).derivative(0), integral.real() / (16 * radius * radius), 1e-9);
  }
}

#define CHECK(expression, low, high) check_analytic([](auto x) { return expression; }, low, high)

START_TEST(analytic_functions_match_the_complex_step) {
  CHECK(sqrt(x) + log(x) + log10(x) * exp(x), 0.2, 3);
  CHECK(sin(x) + cos(2.0 * x) * tan(x), -1, 1);
  CHECK(asin(x) + acos(x) * atan(x) + atanh(x), -0.8, 0.8);
  CHECK(sinh(x) + cosh(x) * tanh(x) + asinh(x), -2, 2);
  CHECK(acosh(x) + pow(x, 2.5) + pow(1.5, x) * pow(x, -x), 1.2, 3);
  CHECK((1.0 - x) / (x * x + 2.0) - 3.0 / x + (+x - 4.0) / 7.0, 0.3, 2);
}
END_TEST

void check(const Pair &y, double value, double first, double second = 0) {
  ASSERT_CLOSE(y.value(), value);
  ASSERT_CLOSE(y.derivative(0), first);
  ASSERT_CLOSE(y.derivative(1), second);
}

START_TEST(other_functions_match_closed_forms) {
  const Pair x = Pair::variable(8, 0), y = Pair::variable(-6, 1), half = Pair::variable(0.5, 0);
  const double bell = M_2_SQRTPI * std::exp(-0.25);
  check(cbrt(x), 2, 1.0 / 12);
  check(exp2(x), 256, 256 * M_LN2);
  check(log2(x), 3, 1 / (8 * M_LN2));
  check(expm1(y), std::expm1(-6), 0, std::exp(-6));
  check(log1p(x), std::log(9), 1.0 / 9);
  check(tanh(x * 5), 1, 20 * std::exp(-80));
  check(erf(half), std::erf(0.5), bell);
  check(erfc(half), std::erfc(0.5), -bell);
  check(tgamma(x), 5040, 5040 * gsl_sf_psi(8));
  check(hypot(x, y), 10, 0.8, -0.6);
  check(hypot(x, 24, y), 26, 8.0 / 26, -6.0 / 26);
  check(atan2(y, x), std::atan2(-6, 8), 0.06, 0.08);
  check(fmod(x, y), 2, 1, 1);
  check(remainder(10, y), -2, 0, 2);
  check(copysign(x, y), -8, -1);
  check(abs(y), 6, 0, -1);
  check(fma(x, y, 2), -46, -6, 8);
  check(ldexp(x, 3), 64, 8);
  check(pow(y, 3), -216, 0, 108);
  check(floor(half) + ceil(half) + round(x) + trunc(x) + rint(x) + nearbyint(x), 33, 0);
  enum { square = 2 };
  check(select(y < square, pow(x, square), y), 64, 16);
  Pair whole, count = x;
  int exponent = 0;
  check(modf(y / 4, &whole), -0.5, 0, 0.25);
  check(whole, -1, 0);
  check(scalbn(frexp(x, &exponent), 1), 1, 0.125);
  check(count++, 8, 1);
  check(--count, 8, 1);
  using std::clamp, std::max, std::min;
  check(clamp(x, y, half) + clamp(y, -7, 0), -5.5, 1, 1);
  check(max(x, y) + min(x, y) * 2 + max(9, x), 5, 1, 2);
  check(fmin(Pair(NAN), x) + fmax(y, NAN), 2, 1, 1);
  check(fdim(x, y) + fdim(y, x), 14, 1, -1);
  for (const double z : {-7.3, -0.5, 1e-3, 0.7, 30.0, 1e8}) {
    const Dual<double, 1> slope = lgamma(twice(z)).derivative(0);
    ASSERT_NEAR(slope.value(), gsl_sf_psi(z), 1e-13 * (1 + std::fabs(slope.value())));
    ASSERT_NEAR(slope.derivative(0) / gsl_sf_psi_1(z), 1, 1e-12);
  }
}
END_TEST

START_TEST(corners_give_no_nan) {
  const Pair zero = Pair::variable(0, 0), constant = 0, two = Pair::variable(2, 1);
  check(pow(zero, 2), 0, 0);
  check(pow(zero, two), 0, 0);
  check(pow(0, two), 0, 0);
  check(pow(zero, 1), 0, 1);
  check(pow(zero, 0), 1, 0);
  check(pow(constant, 0.5), 0, 0);
  check(pow(zero - 3, Pair(2)), 9, -6);
  check(pow(zero + 1e-200, 2), 0, 2e-200);
  check(abs(zero), 0, 0);
  check(hypot(zero, constant), 0, 0);
  check(sqrt(constant) + cbrt(constant) + acos(constant + 1), 0, 0);
  check(sqrt(zero * zero), 0, 0);
  check(exp(-1 / constant) + two, 2, 0, 1);
  ck_assert(std::isinf(sqrt(zero).derivative(0)) && sqrt(zero).derivative(1) == 0);
  ck_assert(pow(twice(0), 2).derivative(0).derivative(0) == 2);
  ck_assert(pow(twice(0), 1).derivative(0).derivative(0) == 0);
  ck_assert(sqrt(Twice(0)).derivative(0).derivative(0) == 0);
  ck_assert(tanh(twice(-800)).derivative(0).derivative(0) == 0);
}
END_TEST

template <class T>
T logistic(const T &x) {
  return 1 / (1 + exp(-x));
}

START_TEST(slopes_pass_through_huge_and_tiny_numbers) {
  for (const double far : {372, 400, 700}) {
    const Pair x = Pair::variable(-far, 0);
    check(log(logistic(x)), -far, 1);
    check(log(Pair(1) / (1 + exp(-x))), -far, 1);
    ASSERT_NEAR(log(logistic(twice(-far))).derivative(0).derivative(0), 0, 1e-15);
  }
  for (const float far : {50.0F, 60.0F, 85.0F})
    ASSERT_NEAR(log(logistic(Dual<float, 1>::variable(-far, 0))).derivative(0), 1, 1e-6);
  const Twice tiny = twice(1e-120);
  ASSERT_CLOSE(log(tiny * tiny).derivative(0).derivative(0), -2e240);
  ASSERT_CLOSE(lgamma(twice(1.4616321449683622)).derivative(0).value(), -9.2412655217294273e-17);
}
END_TEST

START_TEST(a_function_is_flat_past_an_overflow_but_not_past_a_pole) {
  const Pair x = Pair::variable(800, 0), two = Pair::variable(2, 1), zero = x - 800;
  check(logistic(-x), 0, 0);
  check(two / (1 + exp(two * x)), 0, 0);
  check(1 / sqrt(1 + exp(x)) + pow(cosh(x), -2) + exp(-exp(x)), 0, 0);
  check(tanh(exp(x)) + erf(exp(x)) + atan(exp(x)), 2 + M_PI_2, 0);
  check(exp(-1 / (zero + 1e-200)), 0, 0);
  ck_assert(logistic(twice(-800)).derivative(0).derivative(0) == 0);
  // Each has slope 1, which the rules cannot know.
  for (const Pair &y : {1 / (1 + 1 / zero), 1 / (1 + two / zero / 2), exp(log(zero)),
                        1 / pow(zero, -1), 1 / tgamma(zero), tanh(atanh(zero + 1))})
    ck_assert(std::isnan(y.derivative(0)));
}
END_TEST

START_TEST(a_zero_factor_annuls_an_infinite_second_derivative) {
  const Twice x = twice(0), y = x * (1 - pow(x, 1.3));
  ck_assert(y.derivative(0).value() == 1 && y.derivative(0).derivative(0) == 0);
  ck_assert((pow(x, 1.5) * sin(x)).derivative(0).derivative(0) == 0);
}
END_TEST

START_TEST(ties_take_the_mean_of_both_sides) {
  const Pair x = Pair::variable(0, 0), y = Pair::variable(0, 1);
  check(max(x, 0) + log1p(exp(-abs(x))), M_LN2, 0.5);
  check(fmax(0, x) + log1p(exp(copysign(x, -1))), M_LN2, 0.5);
  check(max(x, y) + log(exp(x - max(x, y)) + exp(y - max(y, x))), M_LN2, 0.5, 0.5);
  check(max(x, 0) + min(x, 0), 0, 1);
  check(fmax(x, y) + fmin(x, y), 0, 1, 1);
  check(fdim(x, y) - fdim(y, x), 0, 1, -1);
  check(max(x, x) + copysign(x, x) + clamp(y, 0, 1), 0, 2, 0.5);
}
END_TEST

START_TEST(corners_that_cancel_leave_second_derivatives_right) {
  const auto check_twice = [](const Twice &y, double first, double second) {
    ASSERT_CLOSE(y.value().derivative(0), first);
    ASSERT_CLOSE(y.derivative(0).value(), first);
    ASSERT_CLOSE(y.derivative(0).derivative(0), second);
  };
  for (const double sign : {1, -1}) {
    const Twice x = sign * twice(0);
    check_twice(max(x, 0) + log1p(exp(-abs(x))), sign / 2, 0.25);
    check_twice(fmax(0, x) + log1p(exp(copysign(x, -1))), sign / 2, 0.25);
    check_twice(max(sin(x), x * x) + min(sin(x), x * x), sign, 2);
    check_twice(abs(x) * abs(x) + abs(-x * x), 0, 4);
    check_twice(copysign(min(abs(x), 1), x), sign, 0);
    ck_assert(!signbit(abs(x)));
  }
}
END_TEST

// GCC 12 cannot tell that a Dual of a run-time size never reads the room that it leaves unset.
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// It mixes operands that have few derivatives with ones that have many, or none.
template <class T>
T tangle(const std::vector<T> &x) {
  T sum = 0, product = 1.0;
  for (size_t k = 0; k < x.size(); ++k) {
    const auto term = sin(x[k] * x[0]) / (2.0 + x[x.size() - 1 - k]);
    sum -= x[k] - term;
    sum += sum * 0.01;
    product *= 1.0 + term / 8.0;
    product /= sqrt(product);
  }
  product *= product;
  sum += sum;
  return pow(product, sum / 50.0) - sum;
}

#ifndef __clang__
#pragma GCC diagnostic pop
#endif

template <class D>
void check_gradient(int n, double tolerance = 1e-12) {
  std::vector<D> x(n);
  std::vector<Complex> stepped(n);
  for (int i = 0; i < n; ++i) {
    stepped[i] = 0.25 + i / 64.0;
    x[i] = D::variable(stepped[i].real(), i);
  }
  const D y = tangle(x);
  for (int i = 0; i < n; ++i) {
    stepped[i].imag(1e-100);
    ASSERT_NEAR(y.derivative(i), tangle(stepped).imag() / 1e-100, tolerance);
    stepped[i].imag(0);
  }
  ck_assert(y.size() == n && y.derivative(n) == 0);
}

START_TEST(every_kind_of_storage_gives_the_gradient) {
  check_gradient<Dual<double, 7>>(7);
  check_gradient<Dual<float, 15>>(15, 1e-4);
  for (const int n : {1, 4, 9, 10})
    check_gradient<Dual<double, up_to(10)>>(n);
  for (const int n : {3, 70, 1, 8})
    check_gradient<Dual<double, dynamic>>(n);
  static_assert(std::is_trivial_v<Pair> && sizeof(Pair) == 3 * sizeof(double));
}
END_TEST

START_TEST(dynamic_duals_nest_and_move_between_threads) {
  using Inner = Dual<double, dynamic>;
  using Outer = Dual<Inner, dynamic>;
  Outer x = Outer::variable(Inner::variable(2, 0), 0), f;
  std::thread([&] {
    const Outer y = Outer::variable(Inner::variable(3, 5), 5);
    f = x * x * y + y * Inner::variable(7, 1);
    x = 0;
  }).join();
  ck_assert(graft::value_of(f) == 33 && f.derivative(0).derivative(0) == 6);
  ck_assert(f.derivative(0).derivative(5) == 4 && f.derivative(5).derivative(0) == 4);
  ck_assert(f.derivative(5).derivative(1) == 1 && x.size() == 0);
}
END_TEST

START_TEST(a_thread_keeps_only_so_many_blocks_of_others) {
  using D = Dual<double, dynamic>;
  const auto bytes_after_a_batch = [] {
    std::vector<D> batch;
    std::thread([&] { batch.assign(3000, D::variable(1, 99)); }).join();
    batch = {};
    return test::heap_bytes();
  };
  const double first = bytes_after_a_batch();
  ck_assert(bytes_after_a_batch() < first + 100000);
}
END_TEST

START_TEST(a_pool_reuses_its_memory_and_says_when_it_is_too_small) {
  using D = Dual<double, dynamic>;
  char memory[graft::DualPool<double>::bytes_for(4, 50)];
  graft::DualPool<double> pool(memory, sizeof memory, 50);
  const D x = D::variable(2, 49, 50, &pool);
  D sum = 0;
  for (int k = 0; k < 1000; ++k)
    sum += x * x * x;
  ck_assert(sum.derivative(49) == 12000);
  ASSERT_THROWS((std::vector<D>(3, x)), "too small");
  ASSERT_THROWS((D::variable(1, 56, 0, &pool)), "up to 56");
  ASSERT_THROWS((Pair::variable(1, 2)), "index 2");
  ASSERT_THROWS((Dual<double, up_to(5)>::variable(1, 0, 6)), "number 6");
}
END_TEST

START_TEST(comparisons_limits_and_streams_act_as_for_numbers) {
  const Pair x = Pair::variable(2.5, 1);
  ck_assert(x == 2.5 && x != 2 && 2 < x && x <= Pair(2.5) && !(x > x) && 3.0F >= x);
  ck_assert(isfinite(x) && !isnan(x) && isinf(x / 0) && signbit(-x));
  constexpr Pair epsilon = std::numeric_limits<Pair>::epsilon();
  check(epsilon, 0x1p-52, 0);
  static_assert(std::numeric_limits<Twice>::digits == 53);

  std::stringstream text;
  text << std::setw(12) << x << "|" << twice(3);
  ck_assert(text.str() == "  2.5 [0, 1]|3 [1] [1 [0]]");
  Pair first, second = x, third;
  Twice nested;
  text >> first;
  text.ignore() >> nested;
  check(first, 2.5, 0, 1);
  ck_assert(text && nested.derivative(0) == 1 && nested.value().derivative(0) == 1);
  ck_assert(std::istringstream("4\n5") >> second >> third);
  check(second + third, 9, 0);
  for (const char *bad : {"1 [1, 2, 3]", "1 [1", "1 [1 2]", "x"})
    ck_assert(!(std::istringstream(bad) >> second) && second == 4);
}
END_TEST

const test::Registration dual(
    {"dual",
     test::on_cpu,
     {analytic_functions_match_the_complex_step, other_functions_match_closed_forms,
      corners_give_no_nan, slopes_pass_through_huge_and_tiny_numbers,
      a_function_is_flat_past_an_overflow_but_not_past_a_pole,
      a_zero_factor_annuls_an_infinite_second_derivative, ties_take_the_mean_of_both_sides,
      corners_that_cancel_leave_second_derivatives_right, every_kind_of_storage_gives_the_gradient,
      dynamic_duals_nest_and_move_between_threads, a_thread_keeps_only_so_many_blocks_of_others,
      a_pool_reuses_its_memory_and_says_when_it_is_too_small,
      comparisons_limits_and_streams_act_as_for_numbers}});

} // namespace
