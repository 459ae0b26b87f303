#include "dense/accuracy/determinant.hpp"

#include "dense/accuracy/exact_entries.hpp"
#include "dense/accuracy/rules.hpp"
#include "dense/factored.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <numeric>

namespace graft {
namespace {

// A logarithm's error counts as a share of this.
double size_of(double logarithm) { return std::max(1.0, std::abs(logarithm)); }

// Scales the rows and columns of a regular matrix by powers of 2, unless an entry would lose bits.
// Returns the logarithm by which that has lowered the determinant.
double even_out(Matrix a, bool is_symmetric) {
  const size_t n = a.rows;
  std::vector<int> rows(n), columns(n);
  for (size_t i = 0; i < n; ++i)
    rows[i] = is_symmetric ? std::ilogb(a(i, i)) / 2 : std::ilogb(largest_in(a.row(i), n));
  for (size_t j = 0; j < n; ++j) {
    double largest = -HUGE_VAL;
    for (size_t i = 0; i < n; ++i)
      largest = std::max(largest, std::logb(a(i, j)) - rows[i]);
    columns[j] = is_symmetric ? rows[j] : static_cast<int>(largest);
  }
  const auto scaled = [&](size_t i, size_t j) {
    return std::ldexp(a(i, j), -rows[i] - columns[j]);
  };
  if (!holds_everywhere(a, [&](size_t i, size_t j) {
        return std::ldexp(scaled(i, j), rows[i] + columns[j]) == a(i, j);
      }))
    return 0;
  Cpu().for_each(n, n, [&](size_t i, size_t j) { a(i, j) = scaled(i, j); });
  return std::log(2.0) * (std::accumulate(rows.begin(), rows.end(), 0.0) +
                          std::accumulate(columns.begin(), columns.end(), 0.0));
}

} // namespace

double Determinant::relative_error() const {
  return error < HUGE_VAL ? error / size_of(logarithm) : HUGE_VAL;
}

bool Determinant::is_accurate() const { return relative_error() <= error_tolerance; }

// A single probe can miss by little by chance.
double determinant_error(size_t n, double rate) { return (static_cast<double>(n) + 1e4) * rate; }

Determinant confirm(Determinant found, Matrix a, bool is_symmetric,
                    const std::function<Determinant(ConstMatrix)> &factor) {
  const double shift = even_out(a, is_symmetric);
  if (found.error == HUGE_VAL) {
    const Determinant even = factor(a);
    if (even.error == HUGE_VAL)
      return found;
    found = {even.logarithm + shift, even.sign, even.error};
    if (found.is_accurate())
      return found;
  }

  constexpr double most_share = 0.25; // of the tolerance, that a trial may differ by
  const size_t n = a.rows;
  const double tolerance = error_tolerance * size_of(found.logarithm);
  Buffer<Cpu> storage;
  const Matrix scaled = storage.matrix(n, n);
  double worst = 0;
  // det(c A) = c^n det A
  const auto miss = [&](int number) {
    const double c = probe_entry(number) / 2;
    Cpu().for_each(n, n, [=](size_t i, size_t j) { scaled(i, j) = c * a(i, j); });
    const double other = factor(scaled).logarithm + shift - static_cast<double>(n) * std::log(c);
    const double difference = std::abs(other - found.logarithm);
    worst = std::max(worst, difference);
    return difference / tolerance;
  };
  if (find_rate(quick_probes, most_share, HUGE_VAL, miss, [] { return false; }) < most_share)
    return {found.logarithm, found.sign, worst};
  if (const std::optional<double> exact = log_determinant_in_quadruple(a))
    return {*exact + shift, found.sign, 0};
  return {found.logarithm, found.sign, std::max(worst / most_share, 2 * tolerance)};
}

} // namespace graft
