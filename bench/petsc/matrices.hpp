// Symmetric positive definite matrices, of which each rank makes its own rows.
#pragma once

#include <cstdint>
#include <vector>

namespace bench {

// The columns are global, and ascend along a row.
struct LocalRows {
  std::int64_t size, first; // of the whole matrix, and the first row here
  int block;
  std::vector<int> starts{0};
  std::vector<std::int64_t> columns{};
  std::vector<double> values{};

  int rows() const { return static_cast<int>(starts.size()) - 1; }
};

struct Ranks {
  int own, count;
};

// A Laplacian plus shift times the identity, as in an implicit time step, on side x side x layers
// points. Each point has `fields` coupled unknowns.
struct Grid {
  int side, layers, stencil_points, fields; // the stencil has 7 points or 27
  double shift;
};

LocalRows grid_rows(const Grid &grid, Ranks ranks);

// A random graph's Laplacian with a tenth more on its diagonal. Rows are unequal, and an edge spans
// up to `graph_unit` rows, of which the size must be a multiple.
constexpr std::int64_t graph_unit = 1 << 17;
LocalRows graph_rows(std::int64_t size, Ranks ranks);

} // namespace bench
