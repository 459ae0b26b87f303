// Loops over items that have S lanes each. On the GPU each lane has a thread, so neighbouring
// threads touch neighbouring numbers. host_lanes.hpp describes the loops.
#pragma once

#include <graft/detail/overlap.cuh>
#include <graft/detail/sparse/host_lanes.hpp>

namespace graft::detail {

// For kernels that add across items. An item has a power of two of threads, so that a warp holds
// whole items, and each row of the grid takes 32 of the lanes.
template <int S>
struct Spread {
  static constexpr int width = S > 16 ? 32 : S > 8 ? 16 : S > 4 ? 8 : S > 2 ? 4 : S;
  static constexpr int items_per_warp = Warp::lanes / width;
  static constexpr unsigned grid_rows = (S + width - 1) / width;

  __device__ static int lane() {
    return (grid_rows > 1 ? blockIdx.y * width : 0) + threadIdx.x % width;
  }
  __device__ static bool has_lane() { return S % width == 0 || lane() < S; }

  // Lane by lane, over each run of `items` in a warp. All of its threads must call.
  template <class T>
  __device__ static T sum(T value, int items = items_per_warp) {
#pragma unroll
    for (int distance = 1; distance < items_per_warp; distance *= 2)
      if (distance < items)
        value += __shfl_xor_sync(~0U, value, distance * width);
    return value;
  }
};

__device__ inline void follow_earlier_kernels() {
  let_next_kernel_start();
  wait_for_earlier_kernels();
}

struct OneLane {
  template <class T>
  struct Values {
    T value;

    __host__ __device__ T &operator[](int /*lane*/) { return value; }
  };

  template <class Body>
  __host__ __device__ void each(Body body) const {
    body(lane);
  }

  int lane;
};

template <int S, class Lane, class Body>
__global__ void lanes_kernel(std::size_t size, Body body) {
  follow_earlier_kernels();
  if (const std::size_t k = thread_index(); k < size * S)
    body(k / S, Lane{static_cast<int>(k % S)});
}

// Shows what the kernels here were built for.
template <int S>
__global__ void empty_kernel() {}

template <int S>
class LaneLoops<Gpu, S> {
public:
  using Own = OneLane;

  explicit LaneLoops(Gpu &exec) : exec(exec), overlaps_(can_overlap(empty_kernel<S>)) {}

  template <class Body>
  void for_each(std::size_t size, const Body &body) const {
    run(lanes_kernel<S, int, Body>, blocks_for(size * S), block_threads, size, body);
  }

  template <class Body>
  void for_each_item(std::size_t size, std::size_t /*steps*/, const Body &body) const {
    run(lanes_kernel<S, Own, Body>, blocks_for(size * S), block_threads, size, body);
  }

  // The kernel must wait for the earlier ones itself.
  template <class Kernel, class... Arguments>
  void run(Kernel kernel, dim3 blocks, int threads, const Arguments &...arguments) const {
    if (blocks.x > 0)
      launch(kernel, {blocks, dim3(threads), 0, overlaps_}, exec.stream(), arguments...);
  }

  Gpu &exec;

private:
  bool overlaps_;
};

} // namespace graft::detail
