// Checks of solutions and inverses. An error is NaN if the result has one.
#pragma once

#include <graft/dense.h>

#include "dense/systems.hpp"

#include <utility>

#include "support/harness.hpp"

// For loops over cases: a failure says which one it was.
#define ASSERT_AT_MOST(value, limit, name, n)                                                      \
  ck_assert_msg((value) <= (limit), "%s, n = %zu: %s is %.3g, above %.3g", name, size_t(n),        \
                #value, double(value), double(limit))

#define ASSERT_STATUS(call, expected, name, n)                                                     \
  do {                                                                                             \
    const int returned = (call);                                                                   \
    ck_assert_msg(returned == (expected), "%s, n = %zu: %s is %d, not %d: %s", name, size_t(n),    \
                  #call, returned, int(expected), graft_last_error());                             \
  } while (false)

namespace test {

inline double worse(double error, long double other) {
  return std::isnan(error) || other <= error ? error : static_cast<double>(other);
}

// Entries below this have lost digits to underflow on their way.
constexpr double negligible = 1e-280;

// The least relative change of the entries of a and b that makes x exact (Oettli and Prager).
inline double backward_error(const Padded &a, const Padded &b, const Padded &x) {
  double error = 0;
  for (size_t j = 0; j < b.columns(); ++j)
    for (size_t i = 0; i < a.rows(); ++i) {
      long double residual = b(i, j);
      long double size = std::abs(residual) + negligible;
      for (size_t k = 0; k < a.rows(); ++k) {
        const long double term = static_cast<long double>(a(i, k)) * x(k, j);
        residual -= term;
        size += std::abs(term);
      }
      error = worse(error, std::abs(residual) / size);
    }
  return error;
}

// Rounding the exact solution costs 1.1e-16.
inline void assert_solves(const char *name, const Padded &a, const Padded &b, const Padded &x) {
  ASSERT_AT_MOST(backward_error(a, b, x), 1e-15, name, a.rows());
  ck_assert(x.is_padding_intact());
}

// |a inverse v - v| against |a| |inverse| |v|, for one v.
inline double inverse_error(const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  const auto magnitudes = [n](const Padded &m) {
    return tabulate(n, m.columns(), [&](size_t i, size_t j) { return std::abs(m(i, j)); });
  };
  const Padded v = tabulate(n, 1, [](size_t i, size_t) { return 2 + std::sin(i); });
  const Values sizes = product(magnitudes(a), product(magnitudes(inverse), v)).values();
  return largest_difference(product(a, product(inverse, v)).values(), v.values()) /
         *std::max_element(sizes.begin(), sizes.end());
}

// The worst relative error of an entry of the inverse of an M-matrix. The reference is Gauss-Jordan
// in long double, without exchanges, which subtracts only on the diagonal.
inline double entrywise_error(const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  const Values entries = a.values();
  std::vector<long double> exact(entries.begin(), entries.end());
  for (size_t k = 0; k < n; ++k) {
    long double *pivot_row = &exact[k * n];
    const long double pivot = std::exchange(pivot_row[k], 1);
    std::for_each(pivot_row, pivot_row + n, [&](long double &entry) { entry /= pivot; });
    for (size_t i = 0; i < n; ++i)
      if (long double *row = &exact[i * n]; i != k && row[k] != 0) {
        const long double factor = std::exchange(row[k], 0);
        for (size_t j = 0; j < n; ++j)
          row[j] -= factor * pivot_row[j];
      }
  }
  double error = 0;
  for (size_t k = 0; k < n * n; ++k)
    error = worse(error,
                  std::abs(inverse(k / n, k % n) - exact[k]) / (std::abs(exact[k]) + negligible));
  return error;
}

inline double least_entry(const Padded &a) { return gsl_matrix_min(a); }

inline void assert_inverts(const Kind &kind, const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  ASSERT_AT_MOST(inverse_error(a, inverse), 1e-13, kind.name, n);
  ck_assert(inverse.is_padding_intact());
  if (!kind.is_chain)
    return;
  ASSERT_AT_MOST(-least_entry(inverse), 0, kind.name, n);
  if (n <= 130) {
    ASSERT_AT_MOST(entrywise_error(a, inverse), 1e-12, kind.name, n);
    return;
  }
  // The reference would take seconds. Some columns must be stable entry by entry.
  const Padded units = tabulate(n, 8, [&](size_t i, size_t j) { return i == j * n / 8 ? 1 : 0; });
  const Padded columns = tabulate(n, 8, [&](size_t i, size_t j) { return inverse(i, j * n / 8); });
  ASSERT_AT_MOST(backward_error(a, units, columns), 1e-12, kind.name, n);
}

inline bool is_warning(int status) {
  return status == GRAFT_RELATIVE_RESIDUAL || status == GRAFT_ABSOLUTE_RESIDUAL;
}

// Passes for a graft_factors *, and frees it.
class Factors {
public:
  Factors() = default;
  Factors(const Factors &) = delete;
  Factors &operator=(const Factors &) = delete;
  ~Factors() { graft_factors_free(handle_); }

  operator const graft_factors *() const { return handle_; }
  graft_factors **out() { return &handle_; }

private:
  graft_factors *handle_ = nullptr;
};

} // namespace test
