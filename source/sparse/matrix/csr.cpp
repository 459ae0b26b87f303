#include "sparse/matrix/csr.hpp"

#include "core/arrays.hpp"

#include <algorithm>

namespace graft {

void sort_rows(Csr<double> &csr) {
  const auto by_column = [](const auto &a, const auto &b) { return a.first < b.first; };
  std::vector<std::pair<int, double>> row;
  std::int64_t kept = 0;
  for (size_t i = 0; i < csr.rows; ++i) {
    row.clear();
    for (std::int64_t k = csr.starts[i]; k < csr.starts[i + 1]; ++k)
      row.emplace_back(csr.indices[k], csr.values[k]);
    if (!std::is_sorted(row.begin(), row.end(), by_column))
      std::stable_sort(row.begin(), row.end(), by_column);
    csr.starts[i] = kept;
    for (auto next = row.begin(); next != row.end(); ++kept) {
      auto [column, sum] = *next++;
      for (; next != row.end() && next->first == column; ++next)
        sum += next->second;
      if (!std::isfinite(sum))
        throw not_finite("the matrix", sum, i * csr.columns + column, csr.columns);
      csr.indices[kept] = column;
      csr.values[kept] = sum;
    }
  }
  csr.starts[csr.rows] = kept;
  csr.indices.resize(kept);
  csr.values.resize(kept);
}

} // namespace graft
