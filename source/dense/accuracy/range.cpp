#include "dense/accuracy/range.hpp"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

namespace graft {
namespace {

// A residual's low parts lie 106 bits below a row's terms, and growth needs room above them.
constexpr int least_row = -300, least_solution_exponent = -100, greatest_term = 900;

bool is_extreme(double size) { return (size > 0 && size < 0x1p-800) || size > 0x1p960; }

int exponent_for(double size) {
  const int exponent = size > 0 ? std::ilogb(std::min(size, DBL_MAX)) : 0;
  return std::clamp(exponent, least_row, greatest_term) - exponent;
}

} // namespace

std::vector<int> row_exponents(const std::vector<double> &row_sizes) {
  if (std::none_of(row_sizes.begin(), row_sizes.end(), is_extreme))
    return {};
  std::vector<int> exponents(row_sizes.size());
  std::transform(row_sizes.begin(), row_sizes.end(), exponents.begin(), exponent_for);
  return exponents;
}

std::vector<int> symmetric_exponents(const std::vector<double> &diagonal) {
  if (std::none_of(diagonal.begin(), diagonal.end(), is_extreme))
    return {};
  std::vector<int> exponents(diagonal.size());
  std::transform(diagonal.begin(), diagonal.end(), exponents.begin(),
                 [](double entry) { return entry > 0 ? -std::ilogb(entry) / 2 : 0; });
  return exponents;
}

// The largest component of x is at least |b_i| over the size of row i.
std::vector<int> side_exponents(ConstMatrix b, const std::vector<double> &row_sizes,
                                const std::vector<int> &rows) {
  std::vector<int> exponents(b.columns);
  bool is_needed = !rows.empty();
  for (size_t k = 0; k < b.columns; ++k) {
    int solution = INT_MIN;
    int term = INT_MIN;
    for (size_t i = 0; i < b.rows; ++i)
      if (b(i, k) != 0 && row_sizes[i] > 0) {
        const int exponent = std::ilogb(b(i, k)) + (rows.empty() ? 0 : rows[i]);
        term = std::max(term, exponent);
        solution = std::max(solution, exponent - std::ilogb(row_sizes[i]));
      }
    if (term != INT_MIN)
      exponents[k] = std::min(std::max(least_solution_exponent - solution, 0),
                              greatest_term - std::max(solution, term));
    is_needed |= exponents[k] != 0;
  }
  return is_needed ? exponents : std::vector<int>();
}

} // namespace graft
