#include "matrices.hpp"

#include <algorithm>
#include <cstdlib>

namespace bench {
namespace {

using std::int64_t;
using std::uint64_t;
using Entries = std::vector<std::pair<int64_t, double>>;

// list(row, entries) appends the row's entries in ascending order. Repeated ones are summed.
template <class List>
LocalRows own_rows(int64_t points, int block, Ranks ranks, List list) {
  const auto first_of = [&](int rank) { return points * rank / ranks.count * block; };
  LocalRows a{points * block, first_of(ranks.own), block};
  Entries entries;
  for (int64_t row = a.first; row < first_of(ranks.own + 1); ++row) {
    entries.clear();
    list(row, entries);
    int64_t previous = -1;
    for (const auto &[column, value] : entries) {
      if (column != previous) {
        a.columns.push_back(previous = column);
        a.values.push_back(0);
      }
      a.values.back() += value;
    }
    a.starts.push_back(static_cast<int>(a.columns.size()));
  }
  return a;
}

uint64_t hash(uint64_t key) {
  for (int round = 0; round < 2; ++round) {
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key ^= key >> 32;
  }
  return key;
}

double uniform(uint64_t key) { return static_cast<double>(hash(key) >> 11) * 0x1p-53; }

// Modulo 2^64, by Newton's iteration.
uint64_t inverse_of(uint64_t odd) {
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step)
    inverse *= 2 - odd * inverse;
  return inverse;
}

} // namespace

LocalRows grid_rows(const Grid &grid, Ranks ranks) {
  const int64_t side = grid.side, plane = side * side;
  return own_rows(plane * grid.layers, grid.fields, ranks, [&](int64_t row, Entries &entries) {
    const int64_t point = row / grid.fields, own_field = row % grid.fields;
    const int64_t x = point % side, y = point / side % side, z = point / plane;
    for (int64_t k = std::max<int64_t>(z - 1, 0); k <= z + 1 && k < grid.layers; ++k)
      for (int64_t j = std::max<int64_t>(y - 1, 0); j <= y + 1 && j < side; ++j)
        for (int64_t i = std::max<int64_t>(x - 1, 0); i <= x + 1 && i < side; ++i) {
          const int64_t distance = std::abs(i - x) + std::abs(j - y) + std::abs(k - z);
          if (distance > 1 && grid.stencil_points == 7)
            continue;
          const double weight = distance == 0 ? grid.stencil_points - 1 + grid.shift : -1;
          for (int field = 0; field < grid.fields; ++field)
            entries.emplace_back((k * plane + j * side + i) * grid.fields + field,
                                 field == own_field ? weight : weight / 4);
        }
  });
}

// Each layer permutes the rows within runs of 2^7 to 2^17, and may join a row to its image. The
// permutation has an inverse, so both ends find the edge without a message.
LocalRows graph_rows(int64_t size, Ranks ranks) {
  constexpr int layers = 22;
  const auto sociability = [](int64_t row) {
    const double u = uniform(row);
    return 0.04 + 0.6 * u * u * u * u;
  };
  return own_rows(size, 1, ranks, [&](int64_t row, Entries &entries) {
    double total = 0;
    for (int layer = 0; layer < layers; ++layer) {
      const uint64_t mask = (graph_unit >> layer / 2) - 1, factor = hash(layer) | 1;
      const uint64_t rotation = hash(factor) & mask, at = (row + rotation) % size;
      for (const uint64_t multiplier : {factor, inverse_of(factor)}) {
        const uint64_t image = (at & ~mask) | (at * multiplier & mask);
        const auto column = static_cast<int64_t>((image + size - rotation) % size);
        const uint64_t edge = hash(std::min(row, column) * size + std::max(row, column));
        if (column != row && uniform(edge) < sociability(row) + sociability(column)) {
          entries.emplace_back(column, -0.5 - uniform(edge + 1));
          total -= entries.back().second;
        }
      }
    }
    entries.emplace_back(row, 1.1 * total + 0.01);
    std::sort(entries.begin(), entries.end());
  });
}

} // namespace bench
