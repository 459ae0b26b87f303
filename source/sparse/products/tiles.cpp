#include "sparse/products/tiles.hpp"

#include <algorithm>

namespace graft {
namespace {

using std::int64_t;

constexpr int64_t terms_per_lane = 16, warp_lanes = 32;
// All rows of a tile get the lanes of its longest, so a long row is kept from many short ones.
constexpr int64_t most_imbalance = 4;

Tile make_tile(int64_t first_block, int64_t blocks, int first_row, int rows, int64_t longest) {
  Tile tile{first_block,
            first_row,
            0,
            0,
            1,
            static_cast<std::uint16_t>(blocks),
            static_cast<std::uint16_t>(rows),
            1};
  while (tile.lanes < warp_lanes && tile.lanes * terms_per_lane < longest)
    tile.lanes *= 2;
  return tile;
}

void add_pieces(Tiling &tiling, int row, int64_t start, int64_t length, int most_blocks) {
  const auto pieces = static_cast<int>((length - 1) / most_blocks + 1);
  const int64_t size = (length - 1) / pieces + 1;
  for (int piece = 0; piece < pieces; ++piece) {
    const int64_t blocks = std::min(size, length - piece * size);
    Tile tile = make_tile(start + piece * size, blocks, row, 1, blocks);
    tile.slot = tiling.slots;
    tile.piece = piece;
    tile.pieces = pieces;
    tiling.tiles.push_back(tile);
  }
  tiling.slots += pieces;
}

} // namespace

Tiling cut_into_tiles(const HostArray<int64_t> &starts, int most_blocks, int most_rows) {
  const auto rows = static_cast<int>(starts.size() - 1);
  const auto length = [&](int row) { return starts[row + 1] - starts[row]; };
  Tiling tiling;
  tiling.row_ends.resize(rows);
  for (int row = 0; row < rows;) {
    const int first = row;
    if (length(row) > most_blocks) {
      add_pieces(tiling, row, starts[row], length(row), most_blocks);
      ++row;
      continue;
    }
    int64_t longest = 0;
    for (; row < rows && row - first < most_rows; ++row) {
      const int64_t end = starts[row + 1] - starts[first];
      const int64_t padded = (row - first + 1) * std::max(longest, length(row));
      if (end > most_blocks || padded > most_imbalance * most_blocks)
        break;
      longest = std::max(longest, length(row));
      tiling.row_ends[row] = static_cast<std::uint16_t>(end);
    }
    tiling.tiles.push_back(
        make_tile(starts[first], starts[row] - starts[first], first, row - first, longest));
  }
  return tiling;
}

} // namespace graft
