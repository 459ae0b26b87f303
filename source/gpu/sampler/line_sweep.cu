// LineSweeps on the GPU. A few lanes of a warp hold one sample in shared memory. They share its
// sums and try different random numbers, so that the special functions of a draw are not repeated
// 32 times and a failed attempt seldom costs a round. A block's warps take each line together,
// while the next is on its way into shared memory.
#include "sampler/moves/line_sweep.hpp"

#include "gpu/architecture.hpp"

#include <graft/gpu.hpp>

#include <cuda_pipeline.h>

namespace graft {
namespace {

constexpr int warp_size = 32;
constexpr int most_teams = 16; // in a block
constexpr unsigned whole_warp = ~0U;

template <int lanes>
struct Lanes {
  int lane;

  __device__ const double *fetch(ConstMatrix lines, int k) const { return lines.row(k); }

  template <class Body>
  __device__ void for_each(int size, Body body) const {
    __syncwarp();
#pragma unroll 4
    for (int i = lane; i < size; i += lanes)
      body(i);
    __syncwarp();
  }

  template <class Combine>
  __device__ static double reduce(double value, Combine combine) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
    return value;
  }

  template <class Term>
  __device__ double sum(int size, Term term) const {
    double total = 0;
#pragma unroll 6
    for (int i = lane; i < size; i += lanes)
      total += term(i);
    return reduce(total, Plus{});
  }

  template <class Term>
  __device__ Interval intersect(int size, Term term) const {
    Interval common{-infinity, infinity};
#pragma unroll 4
    for (int i = lane; i < size; i += lanes) {
      const Interval interval = term(i);
      common = {Greatest{}(common.low, interval.low), Least{}(common.high, interval.high)};
    }
    return {reduce(common.low, Greatest{}), reduce(common.high, Least{})};
  }

  template <class Attempt>
  __device__ double first_success(Attempt attempt) const {
    const unsigned leader = threadIdx.x % warp_size - lane;
    double result = 0;
    bool is_found = false;
    for (int k = lane; k < most_attempts && __any_sync(whole_warp, !is_found); k += lanes) {
      const double value = attempt(k);
      const unsigned successes =
          __ballot_sync(whole_warp, !isnan(value)) >> leader & whole_warp >> (warp_size - lanes);
      const double first = __shfl_sync(whole_warp, value, __ffs(successes) - 1, lanes);
      result = !is_found && successes != 0 ? first : result;
      is_found |= successes != 0;
    }
    return result;
  }
};

template <int lanes>
struct StagedLanes : Lanes<lanes> {
  double *stage; // two rows. The table has an even number, so they alternate.
  size_t terms;

  __device__ void request(ConstMatrix lines, int k) const {
    const size_t m = lines.rows / 2;
    const int width = static_cast<int>(line_width(m, terms, size_t(k) < m));
    for (int i = 2 * threadIdx.x; i < width; i += 2 * blockDim.x)
      __pipeline_memcpy_async(stage + k % 2 * lines.columns + i, lines.row(k) + i, sizeof(double2));
    __pipeline_commit();
  }

  __device__ const double *fetch(ConstMatrix lines, int k) const {
    __pipeline_wait_prior(0);
    __syncthreads();
    request(lines, size_t(k + 1) < lines.rows ? k + 1 : 0);
    return stage + k % 2 * lines.columns;
  }
};

// Teams use different banks.
__host__ __device__ size_t pitch(size_t m, int lanes) { return (m + 15) / 16 * 16 + lanes % 16; }

// The box and two lines.
__host__ __device__ size_t shared_by_block(ConstMatrix lines) {
  return lines.rows + 2 * lines.columns;
}

// Spare teams of the last block repeat its last sample, since all threads must stay together.
template <int lanes>
__global__ void __launch_bounds__(most_teams *lanes) staged_kernel(LineSweeps sweeps) {
  extern __shared__ double2 memory[];
  const size_t m = sweeps.y.rows;
  auto *box = reinterpret_cast<Interval *>(memory);
  auto *values = reinterpret_cast<double *>(memory);
  for (size_t i = threadIdx.x; i < m; i += blockDim.x)
    box[i] = sweeps.box[i];
  sweeps.box = box;
  const StagedLanes<lanes> team{
      {static_cast<int>(threadIdx.x % lanes)}, values + 2 * m, sweeps.terms()};
  team.request(sweeps.lines, 0);
  const size_t j = (size_t{blockIdx.x} * blockDim.x + threadIdx.x) / lanes;
  sweeps.run(team, Least{}(j, sweeps.y.columns - 1),
             values + shared_by_block(sweeps.lines) + threadIdx.x / lanes * pitch(m, lanes));
  __pipeline_wait_prior(0);
}

// For lines that are too long to stage.
__global__ void plain_kernel(LineSweeps sweeps) {
  extern __shared__ double2 memory[];
  const Lanes<warp_size> team{static_cast<int>(threadIdx.x)};
  sweeps.run(team, blockIdx.x, reinterpret_cast<double *>(memory));
}

size_t shared_doubles() {
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / sizeof(double);
}

void launch(Gpu &gpu, void (*kernel)(LineSweeps), size_t teams, int lanes, size_t doubles,
            const LineSweeps &sweeps) {
  Gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(shared_doubles() * sizeof(double))),
             "reserving shared memory");
  const auto blocks = static_cast<unsigned>((sweeps.y.columns + teams - 1) / teams);
  kernel<<<blocks, teams * lanes, doubles * sizeof(double), gpu.stream()>>>(sweeps);
  Gpu::check(cudaGetLastError(), "launching a kernel");
}

// Returns false if there is no room for a block of two warps.
template <int lanes>
bool launch_staged(Gpu &gpu, const LineSweeps &sweeps) {
  const size_t m = sweeps.y.rows;
  for (size_t teams = most_teams; teams * lanes >= 2 * warp_size; teams /= 2)
    if (const size_t doubles = shared_by_block(sweeps.lines) + teams * pitch(m, lanes);
        doubles <= shared_doubles()) {
      launch(gpu, staged_kernel<lanes>, teams, lanes, doubles, sweeps);
      return true;
    }
  return false;
}

} // namespace

void sweep_lines(Gpu &gpu, const LineSweeps &sweeps) {
  const size_t m = sweeps.y.rows;
  if (m <= 256 ? launch_staged<8>(gpu, sweeps) : launch_staged<16>(gpu, sweeps))
    return;
  if (m > shared_doubles())
    throw Error(GRAFT_NO_MEMORY, "the move gibbs takes at most ", shared_doubles(),
                " bounded parameters on this GPU; use hmc");
  launch(gpu, plain_kernel, 1, warp_size, m, sweeps);
}

} // namespace graft
