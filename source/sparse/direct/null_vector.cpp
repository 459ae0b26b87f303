#include "sparse/direct/null_vector.hpp"

#include "sparse/direct/exact_residual.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace graft::sparse {
namespace {

// For each row, whether |A z| <= roundings * epsilon * |A| |z|.
std::vector<bool> rows_that_cancel(CsrView<double> a, const std::vector<double> &z,
                                   double roundings) {
  std::vector<double> product(a.rows);
  exact_residual(a, nullptr, z.data(), product.data());
  const std::vector<double> terms = absolute_product(a, z.data());
  std::vector<bool> cancels(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i)
    cancels[i] = std::fabs(product[i]) <= roundings * DBL_EPSILON * terms[i];
  return cancels;
}

// Assembly leaves noise in entries that should be zero, as in the divergence of Stokes's equations.
std::vector<double> without_assembly_noise(CsrView<double> a, const Equilibration &scales) {
  std::vector<double> values(a.values, a.values + a.starts[a.rows]);
  // With units so far apart, equilibration can make an entry that matters look like noise.
  if (const auto [least, most] = std::minmax_element(scales.rows.begin(), scales.rows.end());
      *most > 1e30 * *least)
    return values;
  // Noise is small beside several true entries in both its row and its column.
  std::vector<int> true_entries(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (std::fabs(values[k]) * scales.rows[i] * scales.columns[a.indices[k]] >= 1e-13)
        ++true_entries[i];
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const int j = a.indices[k];
      if (std::min(true_entries[i], true_entries[j]) < 2)
        continue;
      const double size = std::fabs(values[k]);
      if (j != static_cast<int>(i) && size * scales.rows[i] * scales.columns[j] < 1e-13 &&
          size == std::fabs(entry_at(a, j, i)))
        values[k] = 0;
    }
  return values;
}

// A stiff part in a far softer one: z changes along a link that only the soft side feels.
bool strains_weak_link(CsrView<double> a, const std::vector<double> &z) {
  const std::vector<double> sums = absolute_product(a, nullptr);
  const double least = 1e-4 * largest_magnitude(z);
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const int j = a.indices[k];
      const double link = std::fabs(a.values[k]);
      if (link < 1e-9 * sums[i] && link > 1e-4 * sums[j] && std::fabs(z[i]) > least &&
          std::fabs(z[i] - z[j]) > 1e-5 * std::fabs(z[i]) &&
          std::fabs(std::fabs(entry_at(a, j, i)) - link) <= 0.5 * link)
        return true;
    }
  return false;
}

// Groups of states between which a rate matrix has hardly any flow. Such a matrix is unsymmetric,
// and each row has one sign off the diagonal.
bool has_bottleneck(CsrView<double> a, const std::vector<double> &z) {
  double least = HUGE_VAL, most = 0;
  bool is_symmetric = true;
  for (std::size_t i = 0; i < a.rows; ++i) {
    bool has_positive = false, has_negative = false;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const double rate = a.values[k], flow = std::fabs(rate * z[a.indices[k]]);
      if (a.indices[k] == static_cast<int>(i) || rate == 0)
        continue;
      (rate > 0 ? has_positive : has_negative) = true;
      is_symmetric = is_symmetric && std::fabs(entry_at(a, a.indices[k], i) / rate - 1) < 1e-10;
      least = flow > 0 ? std::min(least, flow) : least;
      most = std::max(most, flow);
    }
    if (has_positive && has_negative)
      return false;
  }
  return !is_symmetric && least < 1e-13 * most;
}

} // namespace

// Entries that should be zero hold noise, which no row of theirs would cancel.
bool is_null_vector(CsrView<double> a, const Equilibration &scales, const std::vector<double> &z,
                    double roundings) {
  double size = 0;
  for (std::size_t j = 0; j < a.rows; ++j)
    size = std::max(size, std::fabs(z[j]) / scales.columns[j]);
  std::vector<double> cleaned = z, values;
  for (const double noise : {0.0, 1e-13, 1e-10, 1e-7}) {
    if (noise > 0 && values.empty()) {
      values = without_assembly_noise(a, scales);
      a.values = values.data();
    }
    for (std::size_t j = 0; j < a.rows; ++j)
      if (std::fabs(z[j]) / scales.columns[j] < noise * size)
        cleaned[j] = 0;
    const std::vector<bool> cancels = rows_that_cancel(a, cleaned, roundings);
    if (std::find(cancels.begin(), cancels.end(), false) == cancels.end())
      return true;
  }
  return false;
}

bool is_weakly_held(CsrView<double> a, const std::vector<double> &z) {
  return strains_weak_link(a, z) || has_bottleneck(a, z);
}

bool has_floating_part(CsrView<double> a) {
  std::vector<std::size_t> parent(a.rows);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::size_t i) {
    while (parent[i] != i)
      i = parent[i] = parent[parent[i]];
    return i;
  };
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (a.values[k] != 0) {
        const std::size_t mine = root(i), other = root(a.indices[k]);
        parent[std::max(mine, other)] = std::min(mine, other);
      }
  std::vector<bool> floats = rows_that_cancel(a, std::vector<double>(a.rows, 1), 8);
  for (std::size_t i = 0; i < a.rows; ++i)
    if (!floats[i])
      floats[root(i)] = false;
  for (std::size_t i = 0; i < a.rows; ++i)
    if (parent[i] == i && floats[i])
      return true;
  return false;
}

} // namespace graft::sparse
