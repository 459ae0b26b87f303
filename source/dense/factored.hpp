// What refinement and the estimate of the error ask of a factored matrix. Vectors lie on the host.
#pragma once

#include "core/arrays.hpp"
#include "dense/accuracy/rules.hpp"
#include "dense/system.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace graft {

// One row per right-hand side, with room up to a multiple of 8 columns.
struct Vectors {
  Matrix b, x;
  Matrix residual, bound; // b - A x, and |A| |x|
  Matrix spare;
};

class Factored {
public:
  virtual ~Factored() = default;
  // Solves for each row of spent, which it may overwrite.
  virtual void divide(const Matrix &spent, const Matrix &result) const = 0;
  // In twice the working precision.
  virtual void take_residual(const Vectors &vectors) const = 0;
  // A p for each row p of the first, in the working precision.
  virtual void multiply(ConstMatrix vectors, Matrix products) const = 0;
  // The same for p_i = probe_entry(i), if it was found on the way to the factors.
  virtual const double *first_product() const { return nullptr; }
  // Whether probes that miss by this much rule out a rate matrix without its sum rule.
  virtual bool allows_rate(double rate) const = 0;
};

// residual = b - A x and bound = |A| |x|, for each row of x. residual holds b on entry.
template <class Exec>
void take_wide_residual(Exec &exec, ConstMatrix a, ConstMatrix x, Matrix residual, Matrix bound) {
  const int n = static_cast<int>(a.rows);
  exec.for_each_team(a.rows * x.rows, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t item) {
    const size_t i = item / x.rows;
    const size_t k = item % x.rows;
    const double *row = a.row(i);
    const double *column = x.row(k);
    const double size = team.sum(n, [&](int j) { return std::fabs(row[j] * column[j]); });
    const auto part = [&](int j) { return high_part(row[j], column[j], grid_per_bound * size); };
    const double high = team.sum(n, part);
    const double low = team.sum(n, [&](int j) { return low_part(row[j], column[j], part(j)); });
    if (team.is_leader()) {
      residual(k, i) = residual(k, i) - high - low;
      bound(k, i) = size;
    }
  });
}

template <class Test>
bool holds_everywhere(ConstMatrix shape, Test test) {
  size_t failures = 0;
  for (size_t k = 0; k < shape.rows; ++k)
    for (size_t i = 0; i < shape.columns; ++i)
      failures += test(k, i) ? 0 : 1;
  return failures == 0;
}

// The bits of magnitudes order them, NaN above all, and as integers their extremes vectorise.
template <class Term, class Choose>
double extreme_of(size_t n, double start, Term term, Choose choose) {
  const auto bits_of = [](double value) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits & INT64_MAX;
  };
  std::int64_t extreme = bits_of(start);
  for (size_t i = 0; i < n; ++i)
    extreme = choose(extreme, bits_of(term(i)));
  std::memcpy(&start, &extreme, sizeof start);
  return start;
}

template <class Term>
double largest_of(size_t n, Term term) {
  return extreme_of(n, 0, term, Greatest{});
}

inline double largest_in(const double *values, size_t n) {
  return largest_of(n, [=](size_t i) { return values[i]; });
}

} // namespace graft
