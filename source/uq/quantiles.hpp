// Quantiles of equally weighted samples.
#pragma once

#include "core/arrays.hpp"

#include <algorithm>

namespace graft::uq {

// Each row of values gives a row of quantiles, one for each probability in (0, 1).
inline void empirical_quantiles(ConstMatrix values, const std::vector<double> &probabilities,
                                Matrix quantiles) {
  std::vector<double> row;
  for (size_t i = 0; i < values.rows; ++i) {
    row.assign(values.row(i), values.row(i) + values.columns);
    for (size_t j = 0; j < probabilities.size(); ++j) {
      const auto below =
          static_cast<std::ptrdiff_t>(probabilities[j] * static_cast<double>(row.size()));
      std::nth_element(row.begin(), row.begin() + below, row.end());
      quantiles(i, j) = row[below];
    }
  }
}

} // namespace graft::uq
