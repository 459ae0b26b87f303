// Every function of Dual that has a slope, and checks against closed forms in long double.
#pragma once

#include <graft/dual.hpp>

#include <vector>

namespace test {

// The expression z, then dz/dx, dz/dy and d2z/dx2. c is y as a constant, and r is hypot(x, y).
// clang-format off
#define FUNCTIONS_OF_ONE(X)                                                                        \
  X(fabs(x), x == 0 ? 0 : x / z, 0, 0)                                                             \
  X(sqrt(x), 1 / (2 * z), 0, -1 / (4 * x * z))                                                     \
  X(cbrt(x), z / (3 * x), 0, -2 * z / (9 * x * x))                                                 \
  X(exp(x), z, 0, z)                                                                               \
  X(exp2(x), z * log(2.0L), 0, z * pow(log(2.0L), 2))                                              \
  X(expm1(x), exp(x), 0, exp(x))                                                                   \
  X(log(x), 1 / x, 0, -1 / (x * x))                                                                \
  X(log2(x), 1 / (x * log(2.0L)), 0, -1 / (x * x * log(2.0L)))                                     \
  X(log10(x), 1 / (x * log(10.0L)), 0, -1 / (x * x * log(10.0L)))                                  \
  X(log1p(x), 1 / (1 + x), 0, -pow(1 + x, -2))                                                     \
  X(sin(x), cos(x), 0, -z)                                                                         \
  X(cos(x), -sin(x), 0, -z)                                                                        \
  X(tan(x), 1 + z * z, 0, 2 * z * (1 + z * z))                                                     \
  X(asin(x), pow((1 - x) * (1 + x), -0.5L), 0, x * pow((1 - x) * (1 + x), -1.5L))                  \
  X(acos(x), -pow((1 - x) * (1 + x), -0.5L), 0, -x * pow((1 - x) * (1 + x), -1.5L))                \
  X(atan(x), 1 / (1 + x * x), 0, -2 * x * pow(1 + x * x, -2))                                      \
  X(sinh(x), cosh(x), 0, z)                                                                        \
  X(cosh(x), sinh(x), 0, z)                                                                        \
  X(tanh(x), pow(cosh(x), -2), 0, -2 * z * pow(cosh(x), -2))                                       \
  X(asinh(x), pow(1 + x * x, -0.5L), 0, -x * pow(1 + x * x, -1.5L))                                \
  X(acosh(x), pow((x - 1) * (x + 1), -0.5L), 0, -x * pow((x - 1) * (x + 1), -1.5L))                \
  X(atanh(x), 1 / ((1 - x) * (1 + x)), 0, 2 * x * pow((1 - x) * (1 + x), -2))                      \
  X(erf(x), exp(-x * x) / tgamma(1.5L), 0, -2 * x * exp(-x * x) / tgamma(1.5L))                    \
  X(erfc(x), -exp(-x * x) / tgamma(1.5L), 0, 2 * x * exp(-x * x) / tgamma(1.5L))                   \
  X(lgamma(x), digamma(x)[0], 0, digamma(x)[1])                                                    \
  X(tgamma(x), z * digamma(x)[0], 0, z * (pow(digamma(x)[0], 2) + digamma(x)[1]))                  \
  X(ldexp(x, 200), 0x1p200L, 0, 0)                                                                 \
  X(ldexp(x, -1100), 0x1p-1100L, 0, 0)                                                             \
  X(ldexp(x, 2060), 0x1p2060L, 0, 0)
#define FUNCTIONS_OF_TWO(X)                                                                        \
  X(x * y, y, x, 0)                                                                                \
  X(x / y, 1 / y, -z / y, 0)                                                                       \
  X(y / x, -z / x, 1 / x, 2 * z / (x * x))                                                         \
  X(x / c, 1 / y, 0, 0)                                                                            \
  X(c / x, -z / x, 0, 2 * z / (x * x))                                                             \
  X(pow(x, y), y * pow(x, y) / x, z * log(x), y * (y - 1) * z / (x * x))                           \
  X(pow(x, c), y * pow(x, y) / x, 0, y * (y - 1) * z / (x * x))                                    \
  X(pow(c, x), z * log(y), 0, z * pow(log(y), 2))                                                  \
  X(hypot(x, y), x / z, y / z, y * y / pow(z, 3))                                                  \
  X(atan2(x, y), y / (r * r), -x / (r * r), -2 * x * y / pow(r, 4))                                \
  X(fmod(x, y), 1, (z - x) / y, 0)                                                                 \
  X(remainder(x, y), 1, (z - x) / y, 0)
#define FUNCTIONS(X) FUNCTIONS_OF_ONE(X) FUNCTIONS_OF_TWO(X)
// clang-format on

// Functions are numbered in that order.
int count_functions();

template <class D>
GRAFT_HOST_DEVICE D apply(int function, const D &x, const D &y) {
  const auto c = graft::value_of(y);
#define APPLY(expression, ...)                                                                     \
  if (function-- == 0)                                                                             \
    return expression;
  FUNCTIONS(APPLY)
#undef APPLY
  return x;
}

template <class Real>
struct Point {
  Real x, y, dx, dy;
};

// Over the whole range of float or double.
template <class Real>
std::vector<Point<Real>> draw_points();

// For each point, found has the derivatives along x and along y.
template <class Real>
void check_first_derivatives(int function, const std::vector<Point<Real>> &at,
                             const std::vector<Real> &found);
// For each point, found has the first and second derivatives along x.
void check_second_derivatives(int function, const std::vector<Point<double>> &at,
                              const std::vector<double> &found);

const char *needs_wide_long_double();

} // namespace test
