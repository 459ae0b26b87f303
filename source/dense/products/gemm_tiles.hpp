// How a product of matrices that do not fit on a GPU is cut up. A tile of C stays on the device
// while panels of A and B stream past it, and there are two of each, so that copies and products
// overlap.
#pragma once

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {

// C = alpha A B + beta C
struct MatrixProduct {
  double alpha;
  Operand a, b;
  double beta;
  Matrix c;

  std::size_t depth() const { return a.transposed ? a.view.rows : a.view.columns; }
};

struct GemmTiles {
  std::size_t height, width, depth;

  std::size_t bytes() const {
    return 2 * sizeof(double) * (height * width + (height + width) * depth);
  }
};

constexpr std::size_t least_gemm_memory = std::size_t{1} << 16;

// The bus carries 1 / height + 1 / width values for each multiplication, so tiles are as large and
// as square as the memory allows, once every worker has one. bytes is at least least_gemm_memory.
inline GemmTiles choose_gemm_tiles(std::size_t rows, std::size_t columns, std::size_t depth,
                                   std::size_t workers, std::size_t bytes) {
  // Equal parts, rounded up to the blocks in which cuBLAS works.
  const auto part = [](std::size_t size, std::size_t parts) {
    const std::size_t length = (size + parts - 1) / parts, unit = length > 1024 ? 128 : 1;
    return std::min(size, (length + unit - 1) / unit * unit);
  };
  for (std::size_t down = 1, across = 1;;) {
    GemmTiles tiles{part(rows, down), part(columns, across), 0};
    const std::size_t longer = std::max(tiles.height, tiles.width);
    const std::size_t shallowest = std::min(depth, std::clamp<std::size_t>(longer / 8, 16, 1024));
    // The last tile's way back is not hidden, so a very large C has at least four.
    const bool is_shared = down * across % workers == 0 && (down * across >= 4 || longer <= 8192);
    for (tiles.depth = std::min<std::size_t>(depth, 2048);
         tiles.bytes() > bytes && tiles.depth / 2 >= shallowest;)
      tiles.depth /= 2;
    if (tiles.bytes() <= bytes && (is_shared || longer <= 256))
      return tiles;
    ++(tiles.height >= tiles.width ? down : across);
  }
}

} // namespace graft
