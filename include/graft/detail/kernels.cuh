// The kernels behind the GPU executor's loops.
#pragma once

#include <algorithm>
#include <cstddef>

namespace graft::detail {

// The members compile for the host too, so that a host-device lambda may take a Warp.
struct Warp {
  static constexpr int lanes = 32;
  int lane;

  __host__ __device__ bool is_leader() const { return lane == 0; }

  template <class Body>
  __host__ __device__ void for_each([[maybe_unused]] int size, [[maybe_unused]] Body body) const {
#ifdef __CUDA_ARCH__
    for (int i = lane; i < size; i += lanes)
      body(i);
    __syncwarp();
#endif
  }

  template <class Term>
  __host__ __device__ auto sum(int size, Term term) const {
    decltype(term(0)) total = 0;
    for_each(size, [&](int i) { total += term(i); });
#ifdef __CUDA_ARCH__
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      total += __shfl_xor_sync(~0U, total, distance);
#endif
    return total;
  }
};

constexpr int block_warps = 4;
constexpr int block_threads = block_warps * Warp::lanes;

inline unsigned blocks_for(std::size_t threads) {
  return static_cast<unsigned>((threads + block_threads - 1) / block_threads);
}

// Some 16,000 blocks fill any card; past that, a thread takes several rows.
inline dim3 blocks_for(std::size_t rows, std::size_t columns) {
  const unsigned across = blocks_for(columns);
  return {across, static_cast<unsigned>(std::min<std::size_t>(rows, 16384 / (across + 1) + 1))};
}

__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * block_threads + threadIdx.x;
}

template <class Body>
__global__ void for_each_kernel(std::size_t size, Body body) {
  if (const std::size_t i = thread_index(); i < size)
    body(i);
}

template <class Body>
__global__ void for_each_entry_kernel(std::size_t rows, std::size_t columns, Body body) {
  if (const std::size_t j = thread_index(); j < columns)
    for (std::size_t i = blockIdx.y; i < rows; i += gridDim.y)
      body(i, j);
}

template <class Body>
__global__ void for_each_warp_kernel(std::size_t size, Body body) {
  if (const std::size_t i = thread_index() / Warp::lanes; i < size)
    body(Warp{static_cast<int>(threadIdx.x % Warp::lanes)}, i);
}

// A block takes 32 columns, and its warps share the rows.
template <class T, class Term>
__global__ void sum_columns_kernel(std::size_t rows, std::size_t columns, T *sums, Term term) {
  __shared__ T partial[block_warps][Warp::lanes];
  const unsigned warp = threadIdx.x / Warp::lanes;
  const unsigned lane = threadIdx.x % Warp::lanes;
  const std::size_t j = std::size_t{blockIdx.x} * Warp::lanes + lane;
  T total{};
  if (j < columns) {
#pragma unroll 4
    for (std::size_t i = warp; i < rows; i += block_warps)
      total = total + term(i, j);
  }
  partial[warp][lane] = total;
  __syncthreads();
  if (warp == 0 && j < columns) {
    for (int other = 1; other < block_warps; ++other)
      total = total + partial[other][lane];
    sums[j] = total;
  }
}

} // namespace graft::detail
