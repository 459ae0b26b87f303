// Cuts a block-sparse matrix into pieces of about equal work, one for each thread block of a GPU.
#pragma once

#include "sparse/matrix/host_array.hpp"

#include <cstdint>
#include <vector>

namespace graft {

// Whole block rows, or one piece of a row that is too long for a tile.
struct alignas(16) Tile {
  std::int64_t first_block;
  int first_row;
  int slot; // where the sums of the row's first piece wait for the others
  int piece, pieces;
  std::uint16_t blocks, rows;
  std::uint16_t lanes; // that share the sum along one row; a power of two
};

struct Tiling {
  std::vector<Tile> tiles;
  std::vector<std::uint16_t> row_ends; // in blocks, from the start of the row's last tile
  int slots = 0;
};

// starts has an entry for each block row, and one more. Both limits are below 2^16.
Tiling cut_into_tiles(const HostArray<std::int64_t> &starts, int most_blocks, int most_rows);

} // namespace graft
