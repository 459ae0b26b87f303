// What the block-sparse kernels share. A thread block takes one tile, leaves partial sums in shared
// memory, and adds those up by rows in a fixed order.
#pragma once

#include "core/vector_product.hpp"
#include "gpu/streaming.cuh"
#include "sparse/products/tiles.hpp"

namespace graft::bsr {

template <class T>
struct BsrProduct {
  const Tile *tiles;
  const std::uint16_t *row_ends;
  const int *indices;
  const T *values;
  std::int64_t blocks;
  unsigned block;
  T *piece_sums;
  unsigned *arrivals; // zero between launches
  VectorProduct<T> vectors;
};

// V neighbouring rows of a block's column, which move as one vector if V is a power of two.
template <class T, int V>
struct alignas(V % 2 == 0 ? V * sizeof(T) : sizeof(T)) Pack {
  T at[V];

  __device__ void add(const Pack &column, T factor) {
#pragma unroll
    for (int v = 0; v < V; ++v)
      at[v] += column.at[v] * factor;
  }
};

// The values are used once, so they are the first to leave the caches, and x stays.
template <class T, int V>
__device__ Pack<T, V> stream_in(const Pack<T, V> *from) {
  constexpr std::size_t bytes = sizeof(Pack<T, V>);
  using Word = std::conditional_t<bytes == 16, int4, std::conditional_t<bytes == 8, int2, int>>;
  static_assert(sizeof(Word) == bytes);
  const Word word = __ldcs(reinterpret_cast<const Word *>(from));
  Pack<T, V> pack;
  memcpy(&pack, &word, bytes);
  return pack;
}

// Of `lanes` neighbours in a warp, all of whose threads call it.
template <class T>
__device__ T sum_over(unsigned lanes, T sum) {
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0U, sum, distance);
  return sum;
}

template <class T>
struct TileWork {
  const BsrProduct<T> &product;
  const unsigned block;
  const Tile tile = product.tiles[blockIdx.x];
  const int *const indices = product.indices + tile.first_block;

  // A tile's loads wait for its description, and those of x for its indices, so both are fetched
  // for a later tile, of which the place is a guess.
  __device__ void start() const {
    constexpr unsigned ahead = 2048, line = 32;
    let_next_kernel_start();
    if (threadIdx.x == 0 && blockIdx.x + 2 * ahead < gridDim.x)
      prefetch_to_l2(product.tiles + blockIdx.x + 2 * ahead);
    const std::int64_t index = tile.first_block + ahead * tile.blocks + threadIdx.x * line;
    if (tile.blocks < 64 && threadIdx.x * line < tile.blocks && index < product.blocks)
      prefetch_to_l2(product.indices + index);
  }

  // In blocks from the tile's start.
  __device__ unsigned row_end(unsigned row) const {
    return tile.pieces > 1 ? tile.blocks : product.row_ends[tile.first_row + row];
  }

  // The last blocks may reach past the matrix's edge.
  __device__ T x_at(unsigned column) const {
    return column < static_cast<unsigned>(product.vectors.x.rows) ? product.vectors.x.data[column]
                                                                  : 0;
  }

  // Into shared memory: the entry of x for each column of the tile's blocks.
  template <int U>
  __device__ void gather_x(T *x) const {
    const unsigned width = tile.blocks * block;
    for (unsigned first = threadIdx.x; first < width; first += U * blockDim.x) {
      unsigned columns[U];
      T entries[U];
#pragma unroll
      for (int u = 0; u < U; ++u) {
        const unsigned j = first + u * blockDim.x;
        columns[u] = j < width ? __ldcs(indices + j / block) * block + j % block : ~0U;
      }
#pragma unroll
      for (int u = 0; u < U; ++u)
        entries[u] = x_at(columns[u]);
#pragma unroll
      for (int u = 0; u < U; ++u)
        if (const unsigned j = first + u * blockDim.x; j < width)
          x[j] = entries[u];
    }
  }

  // sums holds a vector of a block's height for each term. A row's terms end at end_of(row), and
  // `lanes` threads share them.
  template <class End>
  __device__ void finish(const T *sums, unsigned lanes, End end_of) const {
    __syncthreads();
    const unsigned outputs = tile.rows * block, shift = __ffs(lanes) - 1;
    const unsigned lane = threadIdx.x & (lanes - 1);
    for (unsigned first = 0; first < outputs; first += blockDim.x >> shift) {
      const unsigned output = first + (threadIdx.x >> shift);
      const unsigned row = output / block, i = output % block;
      T sum = 0;
      if (output < outputs)
        for (unsigned k = (row > 0 ? end_of(row - 1) : 0) + lane, end = end_of(row); k < end;
             k += lanes)
          sum += sums[k * block + i];
      sum = sum_over(lanes, sum);
      if (output >= outputs || lane != 0)
        continue;
      if (tile.pieces == 1)
        store(output, sum);
      else
        product.piece_sums[std::size_t(tile.slot + tile.piece) * block + i] = sum;
    }
    if (tile.pieces > 1)
      join_pieces();
  }

  __device__ void store(unsigned output, T sum) const {
    if (const unsigned i = tile.first_row * block + output; i < product.vectors.y.rows)
      product.vectors.store(i, sum);
  }

  // Whichever piece of a row ends last adds them all, so their timing cannot change the sum.
  __device__ void join_pieces() const {
    __threadfence();
    __syncthreads();
    const unsigned last = tile.pieces - 1;
    if (!__syncthreads_or(threadIdx.x == 0 &&
                          atomicInc(product.arrivals + tile.slot, last) == last))
      return;
    __threadfence();
    const T *sums = product.piece_sums + std::size_t(tile.slot) * block;
    unsigned lanes = 32;
    while (lanes > 1 && lanes * block > blockDim.x)
      lanes /= 2;
    for (unsigned first = 0; first < block; first += blockDim.x / lanes) {
      const unsigned i = first + threadIdx.x / lanes, lane = threadIdx.x % lanes;
      T sum = 0;
      for (std::size_t piece = lane; i < block && piece <= last; piece += lanes)
        sum += __ldcg(sums + piece * block + i);
      sum = sum_over(lanes, sum);
      if (i < block && lane == 0)
        store(i, sum);
    }
  }
};

} // namespace graft::bsr
