// A rank's rows of the matrices whose schedules are searched.
#pragma once

#include <graft/ranks.hpp>

#include <random>
#include <string>

namespace bench {

struct RankRows {
  std::int64_t first = 0;
  std::vector<int> starts{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;

  std::size_t size() const { return starts.size() - 1; }
};

// "stencil" has seven points on a cube of 160^3. "band" has 1.5 million rows of 12 entries,
// scattered up to 50,000 from the diagonal.
inline RankRows make_rows(const std::string &name, const graft::Ranks &ranks) {
  constexpr std::int64_t side = 160, band_rows = 1'500'000, reach = 50'000;
  const bool is_stencil = name == "stencil";
  const std::int64_t n = is_stencil ? side * side * side : band_rows;
  const auto start_of = [&](std::size_t rank) {
    return static_cast<std::int64_t>(static_cast<std::size_t>(n) * rank / ranks.size());
  };
  std::mt19937_64 generator(ranks.rank());
  RankRows rows;
  const auto add = [&](std::int64_t column, bool is_there) {
    if (is_there) {
      rows.columns.push_back(column);
      rows.values.push_back(std::uniform_real_distribution(-1.0, 1.0)(generator));
    }
  };
  rows.first = start_of(ranks.rank());
  for (std::int64_t row = rows.first; row < start_of(ranks.rank() + 1); ++row) {
    add(row, true);
    if (is_stencil)
      for (const std::int64_t step : {std::int64_t{1}, side, side * side}) {
        add(row - step, row / step % side > 0);
        add(row + step, row / step % side < side - 1);
      }
    for (int k = 1; k < 12 && !is_stencil; ++k) {
      const std::int64_t column = row + std::uniform_int_distribution(-reach, reach)(generator);
      add(column, column >= 0 && column < n);
    }
    rows.starts.push_back(static_cast<int>(rows.columns.size()));
  }
  return rows;
}

} // namespace bench
