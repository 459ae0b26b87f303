// The vector operations of the Krylov solvers, on the GPU. host_vectors.hpp describes them.
#pragma once

#include <graft/detail/host_vectors.hpp>
#include <graft/detail/overlap.cuh>

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

namespace graft::detail {

template <class Scalar>
constexpr int summing_threads = sizeof(Scalar) <= 16   ? 512
                                : sizeof(Scalar) <= 64 ? 256
                                                       : 64;

// How many of one vector's entries a thread loads at once.
template <class Scalar>
constexpr int loads_at_once = std::clamp<int>(48 / sizeof(Scalar), 1, 8);

template <class Scalar>
struct GridSums {
  Scalar *of_block;   // count for each block
  unsigned *arrivals; // zero between launches
  Scalar *totals;
  unsigned count;

  // The block that ends last adds the sums of all, in a fixed order, which saves a second launch.
  __device__ void finish() const {
    __threadfence();
    __syncthreads();
    const unsigned last = gridDim.x - 1;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(arrivals, last) == last))
      return;
    __threadfence();
    __shared__ cub::Uninitialized<Scalar[summing_threads<Scalar>]> shared;
    const unsigned used = min(blockDim.x / count, 32U) * count;
    Scalar sum{};
#pragma unroll 16
    for (unsigned k = threadIdx.x; k < (threadIdx.x < used ? gridDim.x * count : 0); k += used)
      sum = sum + of_block[k];
    shared.Alias()[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= count)
      return;
    for (unsigned k = threadIdx.x + count; k < used; k += count)
      sum = sum + shared.Alias()[k];
    totals[threadIdx.x] = sum;
  }
};

__device__ inline void follow_earlier_kernels() {
  let_next_kernel_start();
  wait_for_earlier_kernels();
}

template <class Body>
__global__ void overlapping_kernel(std::size_t size, Body body) {
  follow_earlier_kernels();
  if (const std::size_t i = thread_index(); i < size)
    body(i);
}

template <class Scalar, class Term>
__global__ __launch_bounds__(summing_threads<Scalar>) void sum_kernel(GridSums<Scalar> grid,
                                                                      std::size_t size, Term term) {
  follow_earlier_kernels();
  Scalar sum{};
#pragma unroll 4
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
    sum = sum + term(i);
  using Reduce = cub::BlockReduce<Scalar, summing_threads<Scalar>>;
  __shared__ typename Reduce::TempStorage storage;
  if (sum = Reduce(storage).Sum(sum); threadIdx.x == 0)
    grid.of_block[blockIdx.x] = sum;
  grid.finish();
}

constexpr int rows_per_warp = 4;

// A team of warps shares some columns, so that it fetches u and w once, and deals out the rows.
template <class Scalar>
__global__ __launch_bounds__(summing_threads<Scalar>) void dot_rows_kernel(
    GridSums<Scalar> grid, MatrixView<const Scalar> v, const Scalar *u, const Scalar *w,
    int team_size) {
  constexpr int warps = summing_threads<Scalar> / Warp::lanes, U = loads_at_once<Scalar>,
                K = rows_per_warp;
  const int warp = threadIdx.x / Warp::lanes, lane = threadIdx.x % Warp::lanes, rows = v.rows;
  const int teams = warps / team_size, team = warp / team_size, member = warp % team_size;
  const std::size_t columns = team < teams ? v.columns : 0, width = U * Warp::lanes;
  follow_earlier_kernels();
  Scalar sums[K][2] = {};
  for (std::size_t first = (blockIdx.x * teams + team) * width + lane; first < columns;
       first += gridDim.x * teams * width) {
    const auto load = [&](const Scalar *row, bool is_there, Scalar(&entries)[U]) {
#pragma unroll
      for (int n = 0; n < U; ++n)
        entries[n] = is_there & (first + n * Warp::lanes < columns) ? row[first + n * Warp::lanes]
                                                                    : Scalar{};
    };
    Scalar entries[K][U], us[U], ws[U];
#pragma unroll
    for (int k = 0; k < K; ++k)
      load(v.row(member + k * team_size), member + k * team_size < rows, entries[k]);
    load(u, true, us);
    load(w, true, ws);
#pragma unroll
    for (int k = 0; k < K; ++k)
#pragma unroll
      for (int n = 0; n < U; ++n) {
        sums[k][0] = sums[k][0] + entries[k][n] * us[n];
        sums[k][1] = sums[k][1] + entries[k][n] * ws[n];
      }
  }
  using Reduce = cub::WarpReduce<Scalar>;
  __shared__ typename Reduce::TempStorage storage[warps];
  __shared__ cub::Uninitialized<Scalar[warps][K][2]> of_warp;
#pragma unroll
  for (int k = 0; k < 2 * K; ++k)
    sums[k / 2][k % 2] = Reduce(storage[warp]).Sum(sums[k / 2][k % 2]);
#pragma unroll
  for (int k = 0; k < 2 * K && lane == 0; ++k)
    of_warp.Alias()[warp][k / 2][k % 2] = sums[k / 2][k % 2];
  __syncthreads();
  if (const int row = threadIdx.x / 2; row < rows) {
    Scalar sum{};
    for (int other = 0; other < teams; ++other)
      sum = sum +
            of_warp.Alias()[other * team_size + row % team_size][row / team_size][threadIdx.x % 2];
    grid.of_block[blockIdx.x * grid.count + threadIdx.x] = sum;
  }
  grid.finish();
}

// Backwards, since the end of v is what the inner products have left in L2.
template <class Scalar, int N>
__global__ void combine_kernel(MatrixView<const Scalar> v, const Scalar *c,
                               MatrixView<Scalar> result) {
  constexpr int U = sizeof(Scalar) <= 16 ? 8 : 1;
  const std::size_t i = std::size_t{gridDim.x - 1 - blockIdx.x} * block_threads + threadIdx.x;
  const int rows = v.rows;
  follow_earlier_kernels();
  if (i >= v.columns)
    return;
  Scalar sums[N] = {};
  for (int first = 0; first < rows; first += U) {
    Scalar entries[U];
#pragma unroll
    for (int k = 0; k < U; ++k)
      entries[k] = first + k < rows ? v(first + k, i) : Scalar{};
#pragma unroll
    for (int k = 0; k < U; ++k)
#pragma unroll
      for (int m = 0; m < N; ++m)
        sums[m] = sums[m] + (first + k < rows ? c[N * (first + k) + m] : Scalar{}) * entries[k];
  }
#pragma unroll
  for (int m = 0; m < N; ++m)
    result(m, i) = sums[m];
}

template <class Scalar>
class Vectors<Gpu, Scalar> {
public:
  Vectors(Gpu &exec, std::size_t size)
      : exec_(exec), size_(size), overlaps_(can_overlap(dot_rows_kernel<Scalar>)) {
    Gpu::check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, exec.device()),
               "reading a GPU's properties");
    of_block_.reserve(2 * most_rows * (2048 / threads) * processors_);
    Gpu::check(cudaMemsetAsync(arrivals_.reserve(1), 0, sizeof(unsigned), exec.stream()),
               "clearing a counter");
  }

  template <class Body>
  void for_each(Body body) {
    launch_over(size_, overlapping_kernel<Body>, size_, body);
  }

  template <class Body>
  void for_each_lane(Body body) {
    launch_over(LanesOf<Scalar>::count, overlapping_kernel<Body>,
                std::size_t{LanesOf<Scalar>::count}, body);
  }

  template <class Term>
  void sum(Scalar *total, Term term) {
    launch_sums<sum_kernel<Scalar, Term>>(threads, total, 1, size_, term);
  }

  void dot_rows(MatrixView<const Scalar> v, const Scalar *u, const Scalar *w, Scalar *sums) {
    for (std::size_t first = 0; first < v.rows; first += most_rows) {
      const int rows = std::min(most_rows, v.rows - first),
                team_size = (rows - 1) / rows_per_warp + 1;
      const int width = threads / Warp::lanes / team_size * Warp::lanes * loads_at_once<Scalar>;
      launch_sums<dot_rows_kernel<Scalar>>(width, sums + 2 * first, 2 * rows,
                                           v.block(first, 0, rows, size_), u, w, team_size);
    }
  }

  template <int N>
  void combine(MatrixView<const Scalar> v, const Scalar *c, MatrixView<Scalar> result) {
    launch_over(size_, combine_kernel<Scalar, N>, v, c, result);
  }

private:
  static constexpr int threads = summing_threads<Scalar>;
  static constexpr std::size_t most_rows = threads / Warp::lanes * rows_per_warp;

  template <class Kernel, class... Arguments>
  void launch_over(std::size_t count, Kernel kernel, const Arguments &...arguments) {
    if (count > 0)
      launch(kernel, {blocks_for(count), block_threads, 0, overlaps_}, exec_.stream(),
             arguments...);
  }

  // With no more blocks than run at once. Each takes `width` entries at a time.
  template <auto kernel, class... Arguments>
  void launch_sums(std::size_t width, Scalar *totals, unsigned count,
                   const Arguments &...arguments) {
    static const int resident = [] {
      int blocks = 0;
      Gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0),
                 "loading a kernel");
      return std::clamp(blocks, 1, 2048 / threads);
    }();
    const unsigned blocks = std::min<std::size_t>(size_ / width + 1, resident * processors_);
    launch(kernel, {blocks, threads, 0, overlaps_}, exec_.stream(),
           GridSums<Scalar>{of_block_.data(), arrivals_.data(), totals, count}, arguments...);
  }

  Gpu &exec_;
  std::size_t size_;
  bool overlaps_;
  int processors_ = 0;
  Buffer<Gpu, Scalar> of_block_;
  Buffer<Gpu, unsigned> arrivals_;
};

} // namespace graft::detail
