#include "sparse/direct/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace graft::sparse {
namespace {

// Of each row and column of the scaled matrix.
Equilibration largest_entries(CsrView<double> a, const Equilibration &scales) {
  Equilibration largest{std::vector<double>(a.rows), std::vector<double>(a.rows)};
  for (std::size_t i = 0; i < a.rows; ++i) {
    double of_row = 0;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const int j = a.indices[k];
      const double size = std::fabs(a.values[k]) * scales.rows[i] * scales.columns[j];
      of_row = std::max(of_row, size);
      largest.columns[j] = std::max(largest.columns[j], size);
    }
    largest.rows[i] = of_row;
  }
  return largest;
}

Equilibration unit_scales(std::size_t size) {
  return {std::vector<double>(size, 1), std::vector<double>(size, 1)};
}

} // namespace

double entry_at(CsrView<double> a, std::size_t row, std::size_t column) {
  const int *last = a.indices + a.starts[row + 1], j = static_cast<int>(column),
            *found = std::lower_bound(a.indices + a.starts[row], last, j);
  return found != last && *found == j ? a.values[found - a.indices] : 0;
}

Equilibration equilibrate_diagonal(CsrView<double> a) {
  std::vector<double> scales(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    // Counting has no branches to mispredict, as a search has.
    const int *first = a.indices + a.starts[i], *last = a.indices + a.starts[i + 1];
    const auto row = static_cast<int>(i);
    const int *found = first + std::count_if(first, last, [=](int j) { return j < row; });
    scales[i] = 1 / std::sqrt(found != last && *found == row ? a.values[found - a.indices] : 0);
  }
  return {scales, scales};
}

Equilibration equilibrate_entries(CsrView<double> a) {
  Equilibration scales = unit_scales(a.rows);
  bool is_changed = true;
  for (int sweep = 0; sweep < 20 && is_changed; ++sweep) {
    const Equilibration largest = largest_entries(a, scales);
    is_changed = false;
    for (const auto side : {&Equilibration::rows, &Equilibration::columns})
      for (std::size_t k = 0; k < a.rows; ++k)
        if (const double size = (largest.*side)[k]; size >= 8 || (size > 0 && size < 0.125)) {
          const double scale = std::ldexp((scales.*side)[k], -std::ilogb(size) / 2);
          (scales.*side)[k] = std::clamp(scale, 0x1p-900, 0x1p900);
          is_changed = true;
        }
  }
  return scales;
}

std::vector<double> scaled_values(CsrView<double> a, const Equilibration &scales) {
  std::vector<double> values(a.starts[a.rows]);
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      values[k] = a.values[k] * scales.rows[i] * scales.columns[a.indices[k]];
  return values;
}

std::vector<double> diagonal_shift(CsrView<double> a, const Equilibration &scales) {
  const Equilibration largest = largest_entries(a, unit_scales(a.rows));
  std::vector<double> shift(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    const double diagonal = std::fabs(entry_at(a, i, i)),
                 unit = 1 / scales.rows[i] / scales.columns[i];
    const bool is_negligible =
        diagonal <= 0.1 * std::min({unit, largest.rows[i], largest.columns[i]});
    shift[i] = relative_shift * (1 + 0.5 * scatter(a.rows + i)) * (is_negligible ? unit : diagonal);
  }
  return shift;
}

Csr<double> add_diagonal(CsrView<double> a, const std::vector<double> &shift) {
  return gather_rows<double>(a.rows, a.rows, [&](auto visit) {
    for (std::size_t i = 0; i < a.rows; ++i) {
      const auto row = static_cast<int>(i);
      std::int64_t k = a.starts[i];
      for (; k < a.starts[i + 1] && a.indices[k] < row; ++k)
        visit(i, a.indices[k], a.values[k]);
      const bool has_diagonal = k < a.starts[i + 1] && a.indices[k] == row;
      visit(i, i, shift[i] + (has_diagonal ? a.values[k++] : 0));
      for (; k < a.starts[i + 1]; ++k)
        visit(i, a.indices[k], a.values[k]);
    }
  });
}

} // namespace graft::sparse
