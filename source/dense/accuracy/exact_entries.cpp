#include "dense/accuracy/exact_entries.hpp"

#include "dense/accuracy/careful_sum.hpp"
#include "dense/factored.hpp"

#include <cfloat>

namespace graft {
namespace {

#if LDBL_MANT_DIG >= 113
using Quad = long double;
#else
using Quad = __float128;
#endif
using Quads = std::vector<Quad>;

// Each takes some 20 ns, in software.
constexpr size_t most_operations = 40'000'000;
constexpr size_t passes = 16; // over the factors, for each right-hand side

double size_of(Quad value) { return std::abs(static_cast<double>(value)); }

class QuadLu {
public:
  // With partial pivoting, by the sizes of the entries within their rows.
  bool factor(ConstMatrix a) {
    const size_t n = a.rows;
    origins_ = consecutive(n);
    for (size_t i = 0; i < n; ++i)
      rows_.emplace_back(a.row(i), a.row(i) + n);
    std::vector<Quad> scales(n);
    for (size_t i = 0; i < n; ++i)
      scales[i] = 1 / Quad(largest_in(a.row(i), n));
    size_t operations = 0;
    for (size_t k = 0; k < n; ++k) {
      const auto claim = [&](size_t i) { return size_of(rows_[i][k] * scales[origins_[i]]); };
      size_t best = k;
      for (size_t i = k + 1; i < n; ++i)
        best = rows_[i][k] != 0 && claim(i) > claim(best) ? i : best;
      std::swap(rows_[k], rows_[best]);
      std::swap(origins_[k], origins_[best]);
      if (rows_[k][k] == 0 || operations > most_operations)
        return false;
      operations += eliminate(k);
    }
    return true;
  }

  Quads divide(const Quads &b) const {
    Quads x = pick(b, origins_);
    const auto subtract = [&](size_t i, size_t first, size_t last) {
      for (size_t j = first; j < last; ++j)
        if (rows_[i][j] != 0)
          x[i] -= rows_[i][j] * x[j];
    };
    for (size_t i = 0; i < x.size(); ++i)
      subtract(i, 0, i);
    for (size_t i = x.size(); i-- > 0;) {
      subtract(i, i + 1, x.size());
      x[i] /= rows_[i][i];
    }
    return x;
  }

  double log_determinant() const {
    long double sum = 0;
    for (size_t k = 0; k < rows_.size(); ++k)
      sum += std::log(std::abs(static_cast<long double>(rows_[k][k])));
    return static_cast<double>(sum);
  }

private:
  // Returns the number of operations.
  size_t eliminate(size_t k) {
    std::vector<size_t> columns;
    for (size_t j = k + 1; j < rows_.size(); ++j)
      if (rows_[k][j] != 0)
        columns.push_back(j);
    size_t operations = 0;
    for (size_t i = k + 1; i < rows_.size(); ++i)
      if (Quads &row = rows_[i]; row[k] != 0) {
        row[k] /= rows_[k][k];
        for (const size_t j : columns)
          row[j] -= row[k] * rows_[k][j];
        operations += columns.size();
      }
    return operations;
  }

  std::vector<Quads> rows_;
  std::vector<size_t> origins_;
};

// b - A x, in twice that precision. Each half of a component times a double is exact (Veltkamp).
std::vector<CarefulSum<Quad>> residual_of(ConstMatrix a, ConstMatrix b, const Quads &x) {
  std::vector<CarefulSum<Quad>> sums(a.rows);
  for (size_t i = 0; i < b.rows; ++i)
    sums[i].add(b(i, 0));
  for (size_t j = 0; j < a.rows; ++j) {
    const Quad lifted = x[j] * (Quad(0x1p57) + 1);
    const Quad high = lifted - (lifted - x[j]);
    for (size_t i = 0; i < a.rows; ++i)
      if (a(i, j) != 0) {
        sums[i].add(-a(i, j) * high);
        sums[i].add(-a(i, j) * (x[j] - high));
      }
  }
  return sums;
}

// M^-1 (b - A x). An empty b is 0.
Quads correction_of(const QuadLu &lu, ConstMatrix a, ConstMatrix b, const Quads &x) {
  Quads residual;
  for (const CarefulSum<Quad> &sum : residual_of(a, b, x))
    residual.push_back(sum.value());
  return lu.divide(residual);
}

// The sizes start as those of the solutions, with 1 for the largest component.
bool passes_probes(const QuadLu &lu, ConstMatrix a, std::vector<double> sizes) {
  const size_t n = a.rows;
  std::vector<double> missed(n);
  const auto probe = [&](int number) {
    Quads p(n);
    for (size_t i = 0; i < n; ++i)
      p[i] = sizes[i] * probe_entry(number * n + i);
    const Quads d = correction_of(lu, a, {}, p);
    return largest_of(n, [&](size_t i) { return (missed[i] = size_of(p[i] + d[i])) / sizes[i]; });
  };
  const auto widen = [&] {
    for (size_t i = 0; i < n; ++i)
      sizes[i] = std::max(sizes[i], quick_probes.widening * missed[i]);
    return true;
  };
  // An error of x is 1e-34 of these sizes, and the factors turn it into that share of the miss.
  return find_rate(quick_probes, most_miss, HUGE_VAL, probe, widen) < most_miss &&
         largest_in(missed.data(), n) < 1e18;
}

// Returns false unless the corrections shrink to far below a double's last bit.
bool solve_refined(const QuadLu &lu, ConstMatrix a, ConstMatrix b, double *solution) {
  const size_t n = a.rows;
  Quads x(n);
  for (double before = HUGE_VAL;;) {
    const Quads d = correction_of(lu, a, b, x);
    for (size_t i = 0; i < n; ++i)
      solution[i] = static_cast<double>(x[i] += d[i]);
    const double change = largest_of(n, [&](size_t i) { return size_of(d[i]); });
    if (std::isfinite(change) && change <= 1e-24 * largest_in(solution, n))
      return true;
    if (!(change < before / 2))
      return false;
    before = change;
  }
}

} // namespace

bool are_met_exactly(ConstMatrix a, ConstMatrix b, ConstMatrix solutions) {
  constexpr double most_cancellation = 1e6;
  const size_t n = a.rows;
  bool has_side = false; // x = 0 meets b = 0 whatever the entries are
  for (size_t k = 0; k < b.columns; ++k) {
    const double *x = solutions.row(k);
    const double side = largest_of(n, [&](size_t i) { return b(i, k); });
    const double term = largest_of(n * n, [&](size_t e) { return a(e / n, e % n) * x[e % n]; });
    if (!(term <= most_cancellation * side))
      return false;
    for (const CarefulSum<Quad> &sum : residual_of(a, b.column(k), Quads(x, x + n)))
      if (!sum.is_exactly_zero())
        return false;
    has_side |= side > 0;
  }
  return has_side;
}

bool has_short_entries(ConstMatrix a) {
  return holds_everywhere(a, [&](size_t i, size_t j) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &a(i, j), sizeof bits);
    return bits % 1024 == 0;
  });
}

std::optional<std::vector<double>> solve_in_quadruple(ConstMatrix a, ConstMatrix b) {
  const size_t n = a.rows;
  QuadLu lu;
  if (passes * n * n * (b.columns + 1) > most_operations || !lu.factor(a))
    return {};
  std::vector<double> solutions(b.columns * n), sizes(n, quick_probes.floor);
  for (size_t k = 0; k < b.columns; ++k) {
    double *x = &solutions[k * n];
    if (!solve_refined(lu, a, b.column(k), x))
      return {};
    const double largest = largest_in(x, n);
    if (largest < 0x1p-1022 && largest_of(n, [&](size_t i) { return b(i, k); }) > 0)
      return {};
    for (size_t i = 0; i < n && largest > 0; ++i)
      sizes[i] = std::max(sizes[i], std::abs(x[i]) / largest);
  }
  if (!passes_probes(lu, a, sizes))
    return {};
  return solutions;
}

std::optional<double> log_determinant_in_quadruple(ConstMatrix a) {
  QuadLu lu;
  if (passes * a.rows * a.rows > most_operations || !lu.factor(a) ||
      !passes_probes(lu, a, std::vector<double>(a.rows, 1)))
    return {};
  return lu.log_determinant();
}

} // namespace graft
