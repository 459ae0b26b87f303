// The threads that solve one member of a batch, one for each row: part of a warp for up to 32 rows,
// and a block for more.
#pragma once

#include <graft/view.hpp>

namespace graft {

template <int MostRows>
class MemberTeam {
public:
  static constexpr bool is_block = MostRows > 32;
  static constexpr int lanes = is_block ? 32 : MostRows;
  static constexpr int per_block = 32 / lanes;
  // How many entries of its row a thread holds in registers. Fewer leave room for more teams,
  // but send the factors through memory more often.
  static constexpr int width = MostRows == 512 ? 32 : MostRows < 16 ? MostRows : 16;

private:
  static constexpr bool stages_rows = MostRows <= 512;
  static constexpr int tile_columns = 8;

public:
  // What is exchanged has two places, used in turn, so that one barrier is enough.
  struct Shared {
    double2 row[2][width / 2];
    unsigned keys[2][is_block ? 32 : 2];
    double tile[stages_rows ? MostRows : 1][tile_columns + 1];
  };

  const int rank = lanes == 32 ? threadIdx.x : threadIdx.x % lanes;

  __device__ explicit MemberTeam(Shared &shared) : shared_(shared) {}

  __device__ int lane() const { return is_block ? rank % 32 : rank; }

  __device__ void sync() const {
    if constexpr (is_block)
      __syncthreads();
    else
      __syncwarp(mask());
  }

  __device__ bool any_lane(bool holds) const { return __any_sync(mask(), holds); }
  __device__ bool any(bool holds) const {
    return is_block ? __syncthreads_or(holds) : any_lane(holds);
  }

  __device__ double from_lane(double value, int source) const {
    return __shfl_sync(mask(), value, source, lanes);
  }

  __device__ unsigned greatest(unsigned key) {
    key = greatest_lane(key);
    if constexpr (is_block) {
      unsigned *keys = shared_.keys[turn_ ^= 1];
      if (lane() == 0)
        keys[rank / 32] = key;
      sync();
      key = greatest_lane(lane() < blockDim.x / 32 ? keys[lane()] : 0);
    }
    return key;
  }

  // The leading word of |value|, which orders magnitudes to six digits, and NaN above them all.
  __device__ static unsigned magnitude(double value) { return __double2hiint(value) & 0x7fffffff; }
  __device__ double largest(double value) {
    return __hiloint2double(greatest(magnitude(value)), 0);
  }

  // The source's values from first on, for all to read until the next exchange but one.
  __device__ const double2 *broadcast(bool is_source, const double (&values)[width],
                                      int first = 0) {
    double2 *row = shared_.row[turn_ ^= 1];
    if (is_source) {
#pragma unroll
      for (int pair = 0; pair < width / 2; ++pair)
        if (pair >= first / 2)
          row[pair] = {values[2 * pair], values[2 * pair + 1]};
    }
    sync();
    return row;
  }

  // values = a(rank, first), a(rank, first + 1), ..., with zeros outside a. Neighbouring threads
  // read neighbouring entries, and trade them through the tile.
  template <int Count>
  __device__ void load_row(ConstMatrix a, int first, double (&values)[Count]) {
    const int n = a.rows;
    if constexpr (stages_rows) {
      constexpr int rows_at_once = lanes / tile_columns;
      const int top = rank - lane() + lane() / tile_columns;
      const int left = lane() % tile_columns;
      const double *entries = &a(top, first + left);
#pragma unroll
      for (int r = 0; r < tile_columns; ++r, entries += rows_at_once * a.stride) {
        const int columns = top + r * rows_at_once < n ? n - first - left : 0;
#pragma unroll
        for (int start = 0; start < Count; start += tile_columns)
          values[start + r] = start < columns ? __ldg(entries + start) : 0;
      }
#pragma unroll
      for (int start = 0; start < Count; start += tile_columns) {
#pragma unroll
        for (int r = 0; r < tile_columns; ++r)
          shared_.tile[top + r * rows_at_once][left] = values[start + r];
        __syncwarp(mask());
#pragma unroll
        for (int c = 0; c < tile_columns; ++c)
          values[start + c] = shared_.tile[rank][c];
        __syncwarp(mask());
      }
    } else {
#pragma unroll
      for (int c = 0; c < Count; ++c)
        values[c] = rank < n && first + c < n ? __ldg(&a(rank, first + c)) : 0;
    }
  }

private:
  __device__ static unsigned mask() {
    return lanes == 32 ? ~0U : ~0U >> (32 - lanes) << threadIdx.x / lanes * lanes;
  }

  __device__ static unsigned greatest_lane(unsigned key) {
#if __CUDA_ARCH__ >= 800
    if constexpr (lanes == 32)
      return __reduce_max_sync(~0U, key);
    else
#endif
    {
      for (int distance = lanes / 2; distance > 0; distance /= 2)
        key = max(key, __shfl_xor_sync(mask(), key, distance));
      return key;
    }
  }

  Shared &shared_;
  int turn_ = 0;
};

} // namespace graft
