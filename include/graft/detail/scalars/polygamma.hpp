// The derivatives of lgamma, for host and device code that links nothing.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cmath>
#include <type_traits>

namespace graft::scalars {

// B_2k, for k from 1 to 7
GRAFT_HOST_DEVICE inline double bernoulli(int k) {
  constexpr double numbers[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                5.0 / 66, -691.0 / 2730, 7.0 / 6};
  return numbers[k - 1];
}

// The sum of (x + k)^-(n + 1) over k >= 0, by Euler and Maclaurin; for n = 0, its finite part.
GRAFT_HOST_DEVICE inline double sum_of_inverse_powers(double n, double x) {
  double sum = 0;
  while (x < 16 + n)
    sum += std::pow(x++, -n - 1);
  sum += (n == 0 ? -std::log(x) : std::pow(x, -n) / n) + std::pow(x, -n - 1) / 2;
  double term = (n + 1) / 2 * std::pow(x, -n - 2);
  for (int k = 1; k <= 7; ++k) {
    sum += bernoulli(k) * term;
    term *= (n + 2 * k) * (n + 2 * k + 1) / ((2 * k + 1) * (2 * k + 2) * x * x);
  }
  return sum;
}

inline constexpr double digamma_root = 0x1.762d86356be3fp+0;

// The same series for n = 0, less that at the root term by term, so that nothing cancels.
GRAFT_HOST_DEVICE inline double digamma_near_root(double x) {
  constexpr double rest_of_root = 9.549995429965697e-17, far = digamma_root + 16;
  const double distance = x - digamma_root - rest_of_root, growth = std::log1p(distance / far);
  double sum = growth + distance / (2 * far * (x + 16)), power = 1;
  for (int k = 0; k < 16; ++k)
    sum += distance / ((x + k) * (digamma_root + k));
  for (int k = 1; k <= 7; ++k) {
    power /= far * far;
    sum -= bernoulli(k) / (2 * k) * power * std::expm1(-2 * k * growth);
  }
  return sum;
}

// Order 0 is the digamma function. It is NaN at a pole.
template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
GRAFT_HOST_DEVICE T polygamma(int order, T argument) {
  const double n = order, x = static_cast<double>(argument), sign = order % 2 == 0 ? -1 : 1;
  if (x <= 0 && x == std::floor(x))
    return NAN;
  if (order == 0 && x > 1 && x < 2)
    return static_cast<T>(digamma_near_root(x));
  double sum = sign * sum_of_inverse_powers(n, x < 0 ? x - std::floor(x) : x);
  if (x < 0) // the negative terms, mirrored
    sum += sum_of_inverse_powers(n, std::ceil(x) - x) - sum_of_inverse_powers(n, 1 - x);
  return static_cast<T>(std::tgamma(n + 1) * sum);
}

} // namespace graft::scalars
