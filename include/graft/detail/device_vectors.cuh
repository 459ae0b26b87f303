// The vector operations of the Krylov solvers, on the GPU. host_vectors.hpp describes them.
#pragma once

#include <graft/detail/host_vectors.hpp>
#include <graft/gpu.hpp>

#include <cub/warp/warp_reduce.cuh>

namespace graft::detail {

template <class Scalar>
struct GridSums {
  Scalar *of_block;
  unsigned *arrivals; // zero between launches
  Scalar *totals;
};

// Adds the first count of every thread's sums. The block that ends last adds those of all blocks,
// in a fixed order, which saves a second launch.
template <class Scalar, int K>
__device__ void add_over_grid(const Scalar (&sums)[K], int count, GridSums<Scalar> grid) {
  using Reduce = cub::WarpReduce<Scalar>;
  __shared__ typename Reduce::TempStorage storage[block_warps];
  __shared__ cub::Uninitialized<Scalar[block_warps][K]> shared;
  auto &of_warp = shared.Alias();
  const int warp = threadIdx.x / Warp::lanes, lane = threadIdx.x % Warp::lanes;
#pragma unroll
  for (int k = 0; k < K; ++k)
    if (k < count)
      if (const Scalar sum = Reduce(storage[warp]).Sum(sums[k]); lane == 0)
        of_warp[warp][k] = sum;
  __syncthreads();
  if (const int k = threadIdx.x; k < count) {
    Scalar sum = of_warp[0][k];
    for (int other = 1; other < block_warps; ++other)
      sum = sum + of_warp[other][k];
    grid.of_block[k * gridDim.x + blockIdx.x] = sum;
  }
  __threadfence();
  __syncthreads();
  const unsigned last = gridDim.x - 1;
  if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(grid.arrivals, last) == last))
    return;
  __threadfence();
  for (int k = warp; k < count; k += block_warps) {
    Scalar sum{};
#pragma unroll 16
    for (unsigned block = lane; block <= last; block += Warp::lanes)
      sum = sum + grid.of_block[k * gridDim.x + block];
    if (sum = Reduce(storage[warp]).Sum(sum); lane == 0)
      grid.totals[k] = sum;
  }
}

template <class Scalar, class Term>
__global__ void sum_kernel(GridSums<Scalar> grid, std::size_t size, Term term) {
  Scalar sums[1] = {};
#pragma unroll 4
  for (std::size_t i = thread_index(); i < size; i += gridDim.x * block_threads)
    sums[0] = sums[0] + term(i);
  add_over_grid(sums, 1, grid);
}

// V has fewer than K rows. Its entries stay in registers between the two steps, so V is read once.
template <class Scalar, int K>
__global__ void project_kernel(GridSums<Scalar> grid, MatrixView<const Scalar> v, const Scalar *h,
                               Scalar *w) {
  const int count = v.rows;
  Scalar sums[K] = {}, norm{};
  for (std::size_t i = thread_index(); i < v.columns; i += gridDim.x * block_threads) {
    Scalar entries[K - 1], entry = w[i];
#pragma unroll
    for (int k = 0; k < K - 1; ++k)
      entries[k] = k < count ? v(k, i) : Scalar{};
    if (h != nullptr) {
#pragma unroll
      for (int k = 0; k < K - 1; ++k)
        if (k < count)
          entry = entry - h[k] * entries[k];
      w[i] = entry;
    }
#pragma unroll
    for (int k = 0; k < K - 1; ++k)
      sums[k] = sums[k] + entries[k] * entry;
    norm = norm + entry * entry;
  }
#pragma unroll
  for (int k = 0; k < K; ++k)
    sums[k] = k == count ? norm : sums[k];
  add_over_grid(sums, count + 1, grid);
}

template <class Scalar>
class Vectors<Gpu, Scalar> {
public:
  Vectors(Gpu &exec, std::size_t size) : exec_(exec), size_(size) {
    Gpu::check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, exec.device()),
               "reading a GPU's properties");
    of_block_.reserve(most_sums * most_resident * processors_);
    Gpu::check(cudaMemsetAsync(arrivals_.reserve(1), 0, sizeof(unsigned), exec.stream()),
               "clearing a counter");
  }

  template <class Body>
  void for_each(Body body) {
    exec_.for_each(size_, body);
  }

  template <class Term>
  void sum(Scalar *total, Term term) {
    launch<sum_kernel<Scalar, Term>>(total, size_, term);
  }

  void project(MatrixView<const Scalar> v, const Scalar *h, Scalar *w, Scalar *sums) {
    constexpr std::size_t most_rows = most_sums - 1;
    if (v.rows > most_rows && h != nullptr) {
      subtract(v, h, w);
      h = nullptr;
    }
    for (std::size_t first = 0; first < v.rows; first += most_rows)
      project_with<most_sums>(v.block(first, 0, std::min(most_rows, v.rows - first), size_), h, w,
                              sums + first);
  }

  void combine(MatrixView<const Scalar> v, const Scalar *c, Scalar *w) {
    for_each([=] __device__(std::size_t i) { w[i] = combination(v, c, i); });
  }

  void subtract(MatrixView<const Scalar> v, const Scalar *c, Scalar *w) {
    for_each([=] __device__(std::size_t i) { w[i] = w[i] - combination(v, c, i); });
  }

  __device__ static Scalar combination(MatrixView<const Scalar> v, const Scalar *c, std::size_t i) {
    Scalar sum{};
#pragma unroll 8
    for (int k = 0; k < static_cast<int>(v.rows); ++k)
      sum = sum + c[k] * v(k, i);
    return sum;
  }

private:
  // What a thread's registers hold.
  static constexpr int most_sums = std::clamp<int>(256 / sizeof(Scalar), 2, 32);
  static constexpr int most_resident = 12;

  // With the fewest registers that will do, so that more threads fit.
  template <int K>
  void project_with(MatrixView<const Scalar> v, const Scalar *h, Scalar *w, Scalar *sums) {
    if constexpr (constexpr int fewer = K > 8 ? K - 8 : K / 2; fewer >= 4)
      if (v.rows < fewer)
        return project_with<fewer>(v, h, w, sums);
    launch<project_kernel<Scalar, K>>(sums, v, h, w);
  }

  // With as many blocks as run at once.
  template <auto kernel, class... Arguments>
  void launch(Scalar *totals, Arguments... arguments) {
    static const int resident = [] {
      int blocks = 0;
      Gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, 0),
                 "loading a kernel");
      return std::min(blocks, most_resident);
    }();
    const unsigned blocks = std::clamp<unsigned>(blocks_for(size_ / 2), 1, resident * processors_);
    GridSums<Scalar> grid{of_block_.data(), arrivals_.data(), totals};
    void *pointers[] = {&grid, &arguments...};
    Gpu::check(cudaLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, block_threads,
                                pointers, 0, exec_.stream()),
               "launching a kernel");
  }

  Gpu &exec_;
  std::size_t size_;
  int processors_ = 0;
  Buffer<Gpu, Scalar> of_block_;
  Buffer<Gpu, unsigned> arrivals_;
};

} // namespace graft::detail
