#include "sparse/kernels.hpp"

#include <array>
#include <atomic>

namespace graft {
namespace {

using std::int64_t;

constexpr size_t tile_bytes = size_t{1} << 18, bytes_per_thread = size_t{1} << 21;

// Sums of blocks times their parts of x. B is the block size, or 0 if that is left to run time.
template <class T, int B>
class RowSums {
public:
  using Sums = std::array<T, B != 0 ? B : largest_block_size>;

  // A last block that reaches past the matrix's edge gets a padded copy of its part of x.
  RowSums(const Bsr<T> &a, const T *x)
      : values_(a.values.data()), indices_(a.indices.data()), x_(x), size_(a.block),
        edge_(a.columns / a.block) {
    std::copy(x + edge_ * a.block, x + a.columns, edge_x_.begin());
  }

  size_t size() const { return B != 0 ? B : size_; }

  void operator()(int64_t first, int64_t last, Sums &sums) const {
    const size_t n = size();
    std::fill_n(sums.begin(), n, T{});
    for (int64_t k = first; k < last; ++k) {
      const auto column = static_cast<size_t>(indices_[k]);
      const T *x = column != edge_ ? x_ + column * n : edge_x_.data();
      const T *block = values_ + k * n * n;
      size_t j = 0;
      // Four columns at a time make one addition to the sums, which all the others wait for.
      for (; j + 4 <= n; j += 4, block += 4 * n) {
        prefetch(block, 4 * n);
        GRAFT_SIMD
        for (size_t i = 0; i < n; ++i)
          sums[i] += block[i] * x[j] + block[n + i] * x[j + 1] + block[2 * n + i] * x[j + 2] +
                     block[3 * n + i] * x[j + 3];
      }
      if (B != 1)
        prefetch(block, (n - j) * n);
      for (; j < n; ++j, block += n) {
        GRAFT_SIMD
        for (size_t i = 0; i < n; ++i)
          sums[i] += block[i] * x[j];
      }
    }
  }

private:
  // The hardware's own prefetch stops at the end of each page.
  static void prefetch(const T *values, size_t count) {
    constexpr size_t line = 64 / sizeof(T), ahead = 4096 / sizeof(T);
    for (size_t k = 0; k < count; k += line)
      __builtin_prefetch(values + k + ahead, 0, 2);
  }

  const T *values_;
  const int *indices_;
  const T *x_;
  size_t size_, edge_;
  Sums edge_x_{};
};

// Calls loop(RowSums), in vector code and with the block size fixed if it is small.
template <int B = 8, class T, class Loop>
void with_row_sums(const Bsr<T> &a, const T *x, Loop loop) {
  if constexpr (B != 0) {
    if (a.block != B)
      return with_row_sums<B - 1>(a, x, loop);
  }
  detail::run_vectorised([&] { loop(RowSums<T, B>(a, x)); });
}

template <class T, int B>
void multiply_tile(const Bsr<T> &a, const RowSums<T, B> &row_sums, const Tile &tile,
                   const VectorProduct<T> product, T *piece_sums) {
  const size_t size = row_sums.size(), first_row = tile.first_row;
  typename RowSums<T, B>::Sums sums;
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
BsrOn<Cpu, T>::BsrOn(Cpu & /*exec*/, SharedBsr<T> matrix, const Launches & /*launches*/)
    : matrix_(std::move(matrix)) {
  const auto most =
      static_cast<int>(tile_bytes / (matrix_->block_area() * sizeof(T) + sizeof(int))) + 16;
  tiling_ = cut_into_tiles(matrix_->starts, most, most);
  piece_sums_.resize(static_cast<size_t>(tiling_.slots) * matrix_->block);
}

template <class T>
void BsrOn<Cpu, T>::multiply(Cpu &exec, const VectorProduct<T> &product) {
  const Bsr<T> &a = *matrix_;
  const std::vector<Tile> &tiles = tiling_.tiles;
  const size_t bytes = (a.indices.size() * a.block_area() + a.rows) * sizeof(T);
  const auto threads =
      static_cast<int>(std::clamp<size_t>(bytes / bytes_per_thread, 1, exec.threads()));
  std::atomic<size_t> next{0};
  Cpu::run_in_parts(threads, threads, [&](size_t /*thread*/, size_t /*end*/) {
    with_row_sums(a, product.x.data, [&](const auto &row_sums) {
      for (size_t k = next++; k < tiles.size(); k = next++)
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

template <class T>
void SweepOn<Cpu, T>::solve(Cpu & /*exec*/, const T *b, T *x) {
  const size_t rows = triangle_.block_rows();
  with_row_sums(triangle_, x, [&](const auto &row_sums) {
    const size_t size = row_sums.size();
    typename std::decay_t<decltype(row_sums)>::Sums sums;
    for (size_t step = 0; step < rows; ++step) {
      const size_t row = is_lower_ ? step : rows - 1 - step;
      row_sums(triangle_.starts[row], triangle_.starts[row + 1], sums);
      for (size_t i = 0; i < size; ++i)
        x[row * size + i] = b[row * size + i] - sums[i];
    }
  });
}

template class BsrOn<Cpu, float>;
template class BsrOn<Cpu, double>;
template class SweepOn<Cpu, float>;
template class SweepOn<Cpu, double>;

} // namespace graft
