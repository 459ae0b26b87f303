// The product and the comparison of mark_outside in one kernel, on Hopper's FP64 tensor cores. The
// product never reaches memory, and wastes less on padding than cuBLAS's 64-wide tiles.
//
// A block keeps a slab of 48 bounds in shared memory, and its warps stream points past it, 32 at a
// time. Blocks with different slabs take the same points together, so those come from L2.
#include "sampler/chains/bounds.hpp"

#include "gpu/architecture.hpp"

#include <graft/gpu.hpp>

namespace graft {
namespace {

constexpr int lanes = 32;
constexpr int warps = 8;
// A tile is 16 points by 8 bounds. A warp holds point_tiles x bound_tiles of them.
constexpr int bound_tiles = 6;
constexpr int slab_bounds = 8 * bound_tiles;

#if __CUDA_ARCH__ >= 900
constexpr int point_tiles = 2;
constexpr int warp_points = 16 * point_tiles;

// Lane 4 g + t holds coordinates 2 t and 2 t + 1, of eight, for points g and g + 8 and for bound g.
// It gets the sums of those two points with bounds 2 t and 2 t + 1.
__device__ void multiply_add(double2 upper, double2 lower, double2 bound, double (&sums)[4]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper.x), "d"(lower.x), "d"(upper.y), "d"(lower.y), "d"(bound.x), "d"(bound.y));
}

// In the order in which lanes read it: [eight coordinates][tile][lane]. Zero past the edges.
__device__ void load_slab(ConstMatrix rows, int width, double2 *slab) {
#pragma unroll 8
  for (int entry = threadIdx.x; entry < width / 8 * bound_tiles * lanes; entry += warps * lanes) {
    const int lane = entry % lanes;
    const size_t k = blockIdx.x * slab_bounds + entry / lanes % bound_tiles * 8 + lane / 4;
    const size_t i = entry / lanes / bound_tiles * 8 + lane % 4 * 2;
    const auto at = [&](size_t column) {
      return k < rows.rows && column < rows.columns ? rows(k, column) : 0;
    };
    slab[entry] = {at(i), at(i + 1)};
  }
  __syncthreads();
}

__device__ void test_points(LinearBounds bounds, const double2 *slab, ConstMatrix points,
                            size_t first, int *outside) {
  constexpr int lane_points = 2 * point_tiles;
  constexpr int ahead = point_padding / 8; // groups of eight coordinates that are in flight
  const int lane = threadIdx.x % lanes;
  const int groups = static_cast<int>(points.columns / 8);
  const auto point = [&](int p) { return Least{}(first + 8 * p + lane / 4, points.rows - 1); };

  double2 loaded[ahead][lane_points];
  const auto fetch = [&](int slot, int group) {
#pragma unroll
    for (int p = 0; p < lane_points; ++p)
      loaded[slot][p] =
          reinterpret_cast<const double2 *>(points.row(point(p)))[4 * group + lane % 4];
  };
#pragma unroll
  for (int slot = 0; slot < ahead; ++slot)
    fetch(slot, slot);

  double sums[point_tiles][bound_tiles][4] = {};
  for (int group = 0; group < groups; group += ahead) {
#pragma unroll
    for (int slot = 0; slot < ahead; ++slot) {
#pragma unroll
      for (int b = 0; b < bound_tiles; ++b) {
        const double2 bound = slab[((group + slot) * bound_tiles + b) * lanes + lane];
#pragma unroll
        for (int p = 0; p < point_tiles; ++p)
          multiply_add(loaded[slot][2 * p], loaded[slot][2 * p + 1], bound, sums[p][b]);
      }
      if (group + ahead < groups)
        fetch(slot, group + ahead + slot);
    }
  }

  bool violated[lane_points] = {};
#pragma unroll
  for (int column = 0; column < 2 * bound_tiles; ++column) {
    const size_t k = blockIdx.x * slab_bounds + column / 2 * 8 + lane % 4 * 2 + column % 2;
    const Interval interval = k < bounds.rows.rows ? bounds.intervals[k] : Interval{0, 0};
#pragma unroll
    for (int p = 0; p < lane_points; ++p) {
      const double value = sums[p / 2][column / 2][p % 2 * 2 + column % 2];
      violated[p] |= value < interval.low || value > interval.high;
    }
  }
#pragma unroll
  for (int p = 0; p < lane_points; ++p)
    if (violated[p])
      outside[point(p)] = 1;
}
#endif

__global__ void __launch_bounds__(warps *lanes, 1)
    mark_outside_kernel([[maybe_unused]] LinearBounds bounds, [[maybe_unused]] ConstMatrix points,
                        [[maybe_unused]] int *outside) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ double2 slab[];
  load_slab(bounds.rows, static_cast<int>(points.columns), slab);
  const size_t warp = threadIdx.x / lanes * gridDim.y + blockIdx.y;
  for (size_t first = warp * warp_points; first < points.rows;
       first += size_t{gridDim.y} * warps * warp_points)
    test_points(bounds, slab, points, first, outside);
#endif
}

} // namespace

bool mark_outside_fused(Gpu &gpu, LinearBounds bounds, ConstMatrix points, int *outside) {
  cudaFuncAttributes kernel{};
  Gpu::check(cudaFuncGetAttributes(&kernel, mark_outside_kernel), "loading a kernel");
  const int shared_limit = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const size_t slab_bytes = slab_bounds * points.columns * sizeof(double);
  if (kernel.ptxVersion != 90 || slab_bytes > static_cast<size_t>(shared_limit))
    return false;

  const auto slabs = static_cast<int>((bounds.rows.rows + slab_bounds - 1) / slab_bounds);
  const dim3 blocks(slabs, std::max(device_attribute(cudaDevAttrMultiProcessorCount) / slabs, 1));
  Gpu::check(cudaFuncSetAttribute(mark_outside_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  shared_limit),
             "reserving shared memory");
  mark_outside_kernel<<<blocks, warps * lanes, slab_bytes, gpu.stream()>>>(bounds, points, outside);
  Gpu::check(cudaGetLastError(), "launching a kernel");
  return true;
}

} // namespace graft
