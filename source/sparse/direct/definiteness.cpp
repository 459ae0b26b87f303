#include "sparse/direct/definiteness.hpp"

#include "sparse/direct/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace graft::sparse {
namespace {

// v^T A v < 0, beyond rounding.
bool has_negative_energy(CsrView<double> a, const std::vector<double> &v) {
  double energy = 0, terms = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    double of_row = 0;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const double term = v[i] * a.values[k] * v[a.indices[k]];
      of_row += term;
      terms += std::fabs(term);
    }
    energy += of_row;
  }
  return energy < -1e-12 * terms;
}

// One more than the number of links from the nearest of those rows, or 0 if there is no path.
std::vector<double> depth_below(CsrView<double> a, std::vector<int> rows) {
  std::vector<double> depth(a.rows);
  for (const int i : rows)
    depth[i] = 1;
  for (std::size_t next = 0; next < rows.size(); ++next) {
    const int i = rows[next];
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (const int j = a.indices[k]; depth[j] == 0) {
        depth[j] = depth[i] + 1;
        rows.push_back(j);
      }
  }
  return depth;
}

} // namespace

// It looks for a negative minor of order two. In a Helmholtz problem most rows add up to less than
// zero, and the others are at the walls; a constant, or a heap between the walls, is near the
// lowest mode.
bool is_plainly_indefinite(CsrView<double> a) {
  const std::vector<double> scales = equilibrate_diagonal(a).rows;
  std::vector<int> walls;
  for (std::size_t i = 0; i < a.rows; ++i) {
    double sum = 0, largest = 0;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      sum += a.values[k];
      largest = std::max(largest, std::fabs(a.values[k]) * scales[a.indices[k]]);
    }
    if (!std::isfinite(scales[i]) || largest * scales[i] > 1 + 1e-10)
      return true;
    if (sum * scales[i] * scales[i] > -1e-12 && 2 * walls.size() <= a.rows)
      walls.push_back(static_cast<int>(i));
  }
  return 2 * walls.size() <= a.rows && (has_negative_energy(a, std::vector<double>(a.rows, 1)) ||
                                        has_negative_energy(a, depth_below(a, std::move(walls))));
}

} // namespace graft::sparse
