// The threads that solve one member of a batch, one for each row: part of a warp for up to 32 rows,
// and a block for more.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <graft/view.hpp>

namespace graft {

template <int MostRows>
class MemberTeam {
public:
  static constexpr bool is_block = MostRows > 32;
  static constexpr int lanes = is_block ? 32 : MostRows;
  static constexpr int per_block = 32 / lanes;
  // How many entries of its row a thread can hold in registers.
  static constexpr int width = MostRows > 512 ? 8 : lanes;

private:
  static constexpr bool stages_rows = MostRows <= 512;
  static constexpr int tile_columns = 8;

public:
  // What is exchanged has two places, used in turn, so that one barrier is enough.
  struct Shared {
    double2 row[2][width / 2];
    unsigned keys[2][32];
    double tile[stages_rows ? MostRows : 1][tile_columns + 1];
  };

  const int rank = is_block ? threadIdx.x : threadIdx.x % lanes;

  __device__ explicit MemberTeam(Shared &shared) : shared_(shared) {}

  __device__ void sync() const {
    if constexpr (is_block)
      __syncthreads();
    else
      warp_.sync();
  }

  __device__ bool any(bool holds) const {
    if constexpr (is_block)
      return __syncthreads_or(holds);
    else
      return warp_.any(holds);
  }

  __device__ unsigned greatest(unsigned key) {
    const cooperative_groups::greater<unsigned> greater;
    key = cooperative_groups::reduce(warp_, key, greater);
    if constexpr (is_block) {
      unsigned *keys = shared_.keys[turn_ ^= 1];
      if (lane() == 0)
        keys[rank / 32] = key;
      sync();
      key = cooperative_groups::reduce(warp_, lane() < blockDim.x / 32 ? keys[lane()] : 0, greater);
    }
    return key;
  }

  // The leading word of |value|, which orders magnitudes to six digits, and NaN above them all.
  __device__ static unsigned magnitude(double value) { return __double2hiint(value) & 0x7fffffff; }
  __device__ double largest(double value) {
    return __hiloint2double(greatest(magnitude(value)), 0);
  }

  // The source's values from first on, for all to read until the next exchange but one.
  template <int Count>
  __device__ const double2 *broadcast(bool is_source, const double (&values)[Count],
                                      int first = 0) {
    double2 *row = shared_.row[turn_ ^= 1];
    if (is_source) {
      if constexpr (Count == 1)
        row->x = values[0];
#pragma unroll
      for (int pair = 0; pair < Count / 2; ++pair)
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
    const auto entry = [&](int i, int j) { return i < n && j < n ? a(i, j) : 0; };
    const auto row_read = [&](int c) {
      return rank - lane() + c % tile_columns * (lanes / tile_columns) + lane() / tile_columns;
    };
#pragma unroll
    for (int c = 0; c < Count; ++c)
      values[c] = stages_rows
                      ? entry(row_read(c), first + c - c % tile_columns + lane() % tile_columns)
                      : entry(rank, first + c);
    if constexpr (stages_rows) {
#pragma unroll
      for (int start = 0; start < Count; start += tile_columns) {
#pragma unroll
        for (int c = 0; c < tile_columns; ++c)
          shared_.tile[row_read(c)][lane() % tile_columns] = values[start + c];
        warp_.sync();
#pragma unroll
        for (int c = 0; c < tile_columns; ++c)
          values[start + c] = shared_.tile[rank][c];
        warp_.sync();
      }
    }
  }

private:
  __device__ int lane() const { return rank % lanes; }

  Shared &shared_;
  const cooperative_groups::thread_block_tile<lanes, cooperative_groups::thread_block> warp_ =
      cooperative_groups::tiled_partition<lanes>(cooperative_groups::this_thread_block());
  int turn_ = 0;
};

} // namespace graft
