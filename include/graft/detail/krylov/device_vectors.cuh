// The vector operations of the Krylov solvers, on the GPU. host_vectors.hpp describes them.
#pragma once

#include <graft/detail/krylov/host_vectors.hpp>
#include <graft/detail/sparse/device_lanes.cuh>

namespace graft::detail {

constexpr int summing_threads = 512, summing_warps = summing_threads / Warp::lanes;

// How many of one vector's entries a thread loads at once.
template <class Real>
constexpr int loads_at_once = std::clamp<int>(48 / sizeof(Real), 1, 8);

template <class Real>
struct GridSums {
  Real *of_block;     // count for each column of the grid
  unsigned *arrivals; // zero between launches
  Real *totals;
  unsigned count; // of sums, times their lanes

  // The block that ends last adds the sums of all, in a fixed order, which saves a second launch.
  __device__ void finish() const {
    __threadfence();
    __syncthreads();
    const unsigned last = gridDim.x * gridDim.y - 1;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(arrivals, last) == last))
      return;
    __threadfence();
    __shared__ Real shared[summing_threads];
    for (unsigned first = 0; first < count; first += summing_threads) {
      const unsigned some = min(count - first, unsigned{summing_threads});
      const unsigned sharers = min(summing_threads / some, 32U), sharer = threadIdx.x / some;
      Real sum = 0;
#pragma unroll 16
      for (unsigned block = sharer; block < (sharer < sharers ? gridDim.x : 0); block += sharers)
        sum += of_block[block * count + first + threadIdx.x % some];
      shared[threadIdx.x] = sum;
      __syncthreads();
      if (sharer == 0) {
        for (unsigned other = 1; other < sharers; ++other)
          sum += shared[other * some + threadIdx.x];
        totals[first + threadIdx.x] = sum;
      }
      __syncthreads();
    }
  }
};

template <class Real, int S, class Term>
__global__ __launch_bounds__(summing_threads) void sum_kernel(GridSums<Real> grid, std::size_t size,
                                                              Term term) {
  constexpr int width = Spread<S>::width, items = summing_threads / width;
  const int lane = Spread<S>::lane();
  const std::size_t end = Spread<S>::has_lane() ? size : 0;
  follow_earlier_kernels();
  Real sum = 0;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * items + threadIdx.x / width; i < end; i += gridDim.x * items)
    sum += term(i, lane);
  __shared__ Real of_warp[summing_warps][width];
  if (sum = Spread<S>::sum(sum); threadIdx.x % Warp::lanes < width)
    of_warp[threadIdx.x / Warp::lanes][threadIdx.x % width] = sum;
  __syncthreads();
  if (threadIdx.x < width && Spread<S>::has_lane()) {
    for (int warp = 1; warp < summing_warps; ++warp)
      sum += of_warp[warp][threadIdx.x];
    grid.of_block[blockIdx.x * S + lane] = sum;
  }
  grid.finish();
}

constexpr int rows_per_warp = 4;

// A team of warps shares some columns, so that it fetches u and w once, and deals out the rows.
template <class Scalar, class Real, int S>
__global__ __launch_bounds__(summing_threads) void dot_rows_kernel(GridSums<Real> grid,
                                                                   MatrixView<const Scalar> v,
                                                                   const Scalar *u, const Scalar *w,
                                                                   int team_size) {
  constexpr int U = loads_at_once<Real>, K = rows_per_warp, width = Spread<S>::width,
                items = Spread<S>::items_per_warp;
  const int warp = threadIdx.x / Warp::lanes, item = threadIdx.x % Warp::lanes / width,
            lane = Spread<S>::lane(), rows = v.rows;
  const int teams = summing_warps / team_size, team = warp / team_size, member = warp % team_size;
  const std::size_t columns = team < teams && Spread<S>::has_lane() ? v.columns : 0,
                    at_once = U * items;
  follow_earlier_kernels();
  Real sums[K][2] = {};
  for (std::size_t first = (blockIdx.x * teams + team) * at_once + item; first < columns;
       first += gridDim.x * teams * at_once) {
    const auto load = [&](const Scalar *row, bool is_there, Real(&entries)[U]) {
#pragma unroll
      for (int n = 0; n < U; ++n)
        entries[n] =
            is_there & (first + n * items < columns) ? lane_of(row[first + n * items], lane) : 0;
    };
    Real entries[K][U], us[U], ws[U];
#pragma unroll
    for (int k = 0; k < K; ++k)
      load(v.row(member + k * team_size), member + k * team_size < rows, entries[k]);
    load(u, true, us);
    load(w, true, ws);
#pragma unroll
    for (int k = 0; k < K; ++k)
#pragma unroll
      for (int n = 0; n < U; ++n) {
        sums[k][0] += entries[k][n] * us[n];
        sums[k][1] += entries[k][n] * ws[n];
      }
  }
  __shared__ Real of_warp[summing_warps][K][2][width];
#pragma unroll
  for (int k = 0; k < 2 * K; ++k)
    if (const Real sum = Spread<S>::sum(sums[k / 2][k % 2]); item == 0)
      of_warp[warp][k / 2][k % 2][threadIdx.x % width] = sum;
  __syncthreads();
  for (int k = threadIdx.x / width; k < 2 * rows && Spread<S>::has_lane();
       k += summing_threads / width) {
    const int row = k / 2;
    Real sum = 0;
    for (int other = 0; other < teams; ++other)
      sum +=
          of_warp[other * team_size + row % team_size][row / team_size][k % 2][threadIdx.x % width];
    grid.of_block[blockIdx.x * grid.count + k * S + lane] = sum;
  }
  grid.finish();
}

// Backwards, since the end of v is what the inner products have left in L2.
template <class Scalar, class Real, int S, int N>
__global__ void combine_kernel(MatrixView<const Scalar> v, const Scalar *c,
                               MatrixView<Scalar> result) {
  constexpr int U = 8;
  const std::size_t at = std::size_t{gridDim.x - 1 - blockIdx.x} * block_threads + threadIdx.x,
                    i = at / S;
  const int rows = v.rows, lane = at % S;
  follow_earlier_kernels();
  if (i >= v.columns)
    return;
  Real sums[N] = {};
  for (int first = 0; first < rows; first += U) {
    Real entries[U], factors[U * N];
#pragma unroll
    for (int k = 0; k < U; ++k)
      entries[k] = first + k < rows ? lane_of(v(first + k, i), lane) : 0;
#pragma unroll
    for (int k = 0; k < U * N; ++k)
      factors[k] = N * first + k < N * rows ? lane_of(c[N * first + k], lane) : 0;
#pragma unroll
    for (int k = 0; k < U * N; ++k)
      sums[k % N] += factors[k] * entries[k / N];
  }
#pragma unroll
  for (int m = 0; m < N; ++m)
    lane_of(result(m, i), lane) = sums[m];
}

template <class Body>
__global__ void each_lane_kernel(int lanes, Body body) {
  follow_earlier_kernels();
  if (const std::size_t lane = thread_index(); lane < lanes)
    body(lane);
}

template <class Scalar>
class Vectors<Gpu, Scalar> {
public:
  Vectors(Gpu &exec, std::size_t size) : loops_(exec), size_(size) {
    Gpu::check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, exec.device()),
               "reading a GPU's properties");
    of_block_.reserve(2 * most_rows * lanes * most_resident * processors_);
    Gpu::check(cudaMemsetAsync(arrivals_.reserve(1), 0, sizeof(unsigned), exec.stream()),
               "clearing a counter");
  }

  template <class Body>
  void for_each(Body body) {
    loops_.for_each(size_, body);
  }

  template <class Body>
  void for_each_lane(Body body) {
    loops_.run(each_lane_kernel<Body>, blocks_for(lanes), block_threads, int{lanes}, body);
  }

  template <class Term>
  void sum(Scalar *total, Term term) {
    launch_sums<sum_kernel<Real, lanes, Term>>(summing_warps, total, 1, size_, term);
  }

  void dot_rows(MatrixView<const Scalar> v, const Scalar *u, const Scalar *w, Scalar *sums) {
    for (std::size_t first = 0; first < v.rows; first += most_rows) {
      const int rows = std::min(most_rows, v.rows - first),
                team_size = (rows - 1) / rows_per_warp + 1;
      launch_sums<dot_rows_kernel<Scalar, Real, lanes>>(
          summing_warps / team_size * loads_at_once<Real>, sums + 2 * first, 2 * rows,
          v.block(first, 0, rows, size_), u, w, team_size);
    }
  }

  template <int N>
  void combine(MatrixView<const Scalar> v, const Scalar *c, MatrixView<Scalar> result) {
    loops_.run(combine_kernel<Scalar, Real, lanes, N>, blocks_for(size_ * lanes), block_threads, v,
               c, result);
  }

private:
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int lanes = LanesOf<Scalar>::count;
  static constexpr int most_resident = 2048 / summing_threads;
  static constexpr std::size_t most_rows = summing_warps * rows_per_warp;

  // With no more blocks than run at once. Each takes as many entries at a time as fill `warps`.
  template <auto kernel, class... Arguments>
  void launch_sums(std::size_t warps, Scalar *totals, unsigned count,
                   const Arguments &...arguments) {
    static const int resident = [] {
      int blocks = 0;
      Gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, summing_threads, 0),
                 "loading a kernel");
      return std::clamp(blocks, 1, int{most_resident});
    }();
    constexpr unsigned grid_rows = Spread<lanes>::grid_rows;
    const unsigned blocks =
        std::min<std::size_t>(size_ / (warps * Spread<lanes>::items_per_warp) + 1,
                              (resident * processors_ - 1) / grid_rows + 1);
    loops_.run(
        kernel, {blocks, grid_rows}, summing_threads,
        GridSums<Real>{of_block_.data(), arrivals_.data(), lanes_of(totals).data, count * lanes},
        arguments...);
  }

  LaneLoops<Gpu, lanes> loops_;
  std::size_t size_;
  int processors_ = 0;
  Buffer<Gpu, Real> of_block_;
  Buffer<Gpu, unsigned> arrivals_;
};

} // namespace graft::detail
