// The derivatives of lgamma, for host and device code that links nothing.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cmath>
#include <type_traits>

namespace graft::scalars {

// The sum of (x + k)^-(n + 1) over k >= 0, by Euler and Maclaurin; for n = 0, its finite part.
GRAFT_HOST_DEVICE inline double sum_of_inverse_powers(double n, double x) {
  constexpr double bernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                  5.0 / 66, -691.0 / 2730, 7.0 / 6};
  double sum = 0;
  while (x < 16 + n)
    sum += std::pow(x++, -n - 1);
  sum += (n == 0 ? -std::log(x) : std::pow(x, -n) / n) + std::pow(x, -n - 1) / 2;
  double term = (n + 1) / 2 * std::pow(x, -n - 2);
  for (int k = 1; k <= 7; ++k) {
    sum += bernoulli[k - 1] * term;
    term *= (n + 2 * k) * (n + 2 * k + 1) / ((2 * k + 1) * (2 * k + 2) * x * x);
  }
  return sum;
}

// Order 0 is the digamma function.
template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
GRAFT_HOST_DEVICE T polygamma(int order, T argument) {
  const double n = order, x = static_cast<double>(argument), sign = order % 2 == 0 ? -1 : 1;
  const double first_positive = x < 0 ? x - std::floor(x) : x;
  double sum = sign * sum_of_inverse_powers(n, first_positive);
  if (x < 0) // the negative terms, mirrored
    sum += sum_of_inverse_powers(n, 1 - first_positive) - sum_of_inverse_powers(n, 1 - x);
  return static_cast<T>(std::tgamma(n + 1) * sum);
}

} // namespace graft::scalars
