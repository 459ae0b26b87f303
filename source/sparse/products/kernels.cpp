#include "sparse/products/kernels.hpp"

#include "sparse/products/row_sums.hpp"
#include "sparse/products/share_tasks.hpp"

namespace graft {
namespace {

constexpr size_t tile_bytes = size_t{1} << 18;

template <class T, int B>
void multiply_tile(const Bsr<T> &a, const BlockRowSums<T, B> &row_sums, const Tile &tile,
                   const VectorProduct<T> product, T *piece_sums) {
  const size_t size = row_sums.size(), first_row = tile.first_row;
  typename BlockRowSums<T, B>::Sums sums;
  for (size_t row = first_row; row < first_row + tile.rows; ++row) {
    row_sums(std::max(a.starts[row], tile.first_block),
             std::min(a.starts[row + 1], tile.first_block + tile.blocks), sums);
    T *y = product.y.data + row * size;
    if (tile.pieces > 1) {
      std::copy_n(sums.begin(), size, piece_sums + (tile.slot + tile.piece) * size);
    } else if (product.beta == 0 && (row + 1) * size <= a.rows) {
      for (size_t i = 0; i < size; ++i)
        y[i] = product.alpha * sums[i];
    } else {
      for (size_t i = 0; i < size && row * size + i < a.rows; ++i)
        product.store(row * size + i, sums[i]);
    }
  }
}

} // namespace

template <class T>
BsrOn<Cpu, T>::BsrOn(Cpu & /*exec*/, SharedBsr<T> matrix, const Launches & /*launches*/) {
  if (matrix->block == 1) {
    scalar_rows_.emplace(*matrix);
    return;
  }
  matrix_ = std::move(matrix);
  symmetric_ = SymmetricPart<T>::take_from(matrix_);
  const auto most =
      static_cast<int>(tile_bytes / (matrix_->block_area() * sizeof(T) + sizeof(int))) + 16;
  tiling_ = cut_into_tiles(matrix_->starts, most, most);
  piece_sums_.resize(static_cast<size_t>(tiling_.slots) * matrix_->block);
}

template <class T>
void BsrOn<Cpu, T>::multiply(Cpu &exec, const VectorProduct<T> &product) {
  if (scalar_rows_)
    return scalar_rows_->multiply(exec, product);
  if (!symmetric_)
    return multiply_tiles(exec, product);
  symmetric_->multiply(exec, product);
  if (!matrix_->indices.empty())
    multiply_tiles(exec, {product.x, product.y, product.alpha, 1});
}

template <class T>
void BsrOn<Cpu, T>::multiply_tiles(Cpu &exec, const VectorProduct<T> &product) {
  const Bsr<T> &a = *matrix_;
  const std::vector<Tile> &tiles = tiling_.tiles;
  const size_t bytes = (a.indices.size() * a.block_area() + a.rows) * sizeof(T);
  share_tasks(exec, tiles.size(), bytes, [&](size_t k) {
    with_row_sums(a, product.x.data, [&](const auto &row_sums) {
      multiply_tile(a, row_sums, tiles[k], product, piece_sums_.data());
    });
  });
  const auto size = static_cast<size_t>(a.block);
  for (const Tile &tile : tiles)
    for (size_t i = 0; tile.piece == 1 && i < size && tile.first_row * size + i < a.rows; ++i) {
      T sum = 0;
      for (int piece = 0; piece < tile.pieces; ++piece)
        sum += piece_sums_[(tile.slot + piece) * size + i];
      product.store(tile.first_row * size + i, sum);
    }
}

template class BsrOn<Cpu, float>;
template class BsrOn<Cpu, double>;

} // namespace graft
