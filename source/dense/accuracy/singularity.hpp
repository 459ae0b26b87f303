// Tells a singular matrix from an ill-conditioned one. Blocked LU often leaves a pivot of rounding
// noise where the true one is 0, as with two equal rows, and the result would pass for a solution.
#pragma once

#include "core/arrays.hpp"

namespace graft {

// Integers modulo a prime below 2^26, so that a double holds their products exactly.
constexpr double prime = 67108859;

GRAFT_HOST_DEVICE inline double modulo_prime(double integer) {
  return integer - prime * std::rint(integer * (1 / prime));
}

// A double, times 2^1127, is an integer.
GRAFT_HOST_DEVICE inline double residue_of(double value) {
  int exponent = 0;
  double residue = modulo_prime(std::fmod(std::frexp(value, &exponent) * 0x1p53, prime));
  double power = 2;
  for (exponent += 1074; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1)
      residue = modulo_prime(residue * power);
    power = modulo_prime(power * power);
  }
  return residue;
}

// The first column without a pivot modulo the prime, or n, by elimination without division. Every
// singular matrix has one, and one regular matrix in 67 million. Costs several times the LU.
template <class Exec>
size_t find_dependent_column(Exec &exec, ConstMatrix a, Matrix work) {
  exec.for_each(a.rows, a.rows,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { work(i, j) = residue_of(a(i, j)); });
  for (size_t n = a.rows; n > 0; --n) {
    const Matrix w = work.block(a.rows - n, a.rows - n, n, n);
    const size_t pivot = exec.reduce(
        n, n, Least{}, [=] GRAFT_HOST_DEVICE(size_t i) { return w(i, 0) != 0 ? i : n; });
    if (pivot == n)
      return a.rows - n;
    if (pivot != 0)
      exec.for_each(
          n, [=] GRAFT_HOST_DEVICE(size_t j) { w(0, j) = modulo_prime(w(0, j) + w(pivot, j)); });
    exec.for_each(n - 1, n - 1, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      w(i + 1, j + 1) = modulo_prime(w(0, 0) * w(i + 1, j + 1) - w(i + 1, 0) * w(0, j + 1));
    });
  }
  return a.rows;
}

} // namespace graft
