// Products of sparse matrices whose S lanes share a pattern, on the GPU. host_sparse.hpp describes
// them.
#pragma once

#include <graft/detail/device_lanes.cuh>
#include <graft/detail/host_sparse.hpp>

namespace graft::detail {

constexpr int sparse_threads = 256;

// A thread's loads are all issued before the first is used.
constexpr int entries_at_once = 4;

template <int S>
dim3 sparse_grid(std::size_t items) {
  constexpr int per_block = sparse_threads / Spread<S>::width;
  return {static_cast<unsigned>((items + per_block - 1) / per_block), Spread<S>::grid_rows};
}

template <int S>
__device__ std::size_t sparse_item() {
  return (std::size_t{blockIdx.x} * sparse_threads + threadIdx.x) / Spread<S>::width;
}

// What the lanes leave of a warp shares a row: 2^team_bits threads for each lane.
template <int S, class T, class Real, class Finish>
__global__ __launch_bounds__(sparse_threads) void multiply_rows_kernel(SparseLanes<T, S> a,
                                                                       LaneView<Real, S> x,
                                                                       int team_bits,
                                                                       Finish finish) {
  const unsigned team = Spread<S>::items_per_warp > 1 ? 1U << team_bits : 1;
  const std::size_t i = sparse_item<S>() >> team_bits;
  const unsigned member = sparse_item<S>() & (team - 1);
  const int lane = Spread<S>::lane();
  const bool is_there = i < a.rows && Spread<S>::has_lane();
  let_next_kernel_start();
  const unsigned start = is_there ? a.starts[i] : 0, end = is_there ? a.starts[i + 1] : 0;
  wait_for_earlier_kernels();
  std::remove_const_t<Real> sum = 0;
  for (unsigned first = start + member; first < end; first += entries_at_once * team) {
    std::remove_const_t<T> values[entries_at_once];
    int columns[entries_at_once];
#pragma unroll
    for (int n = 0; n < entries_at_once; ++n) {
      const unsigned k = first + n * team;
      columns[n] = k < end ? a.indices[k] : -1;
      values[n] = k < end ? a.values(k, lane) : 0;
    }
#pragma unroll
    for (int n = 0; n < entries_at_once; ++n)
      sum += values[n] * (columns[n] >= 0 ? x(columns[n], lane) : 0);
  }
  if (sum = Spread<S>::sum(sum, team); is_there && member == 0)
    finish(i, lane, sum);
}

template <int S, class T, class Real, class Finish>
void multiply_rows(const LaneLoops<Gpu, S> &loops, SparseLanes<T, S> a, LaneView<Real, S> x,
                   const Finish &finish) {
  // A team takes an average row in one round.
  int team_bits = 0;
  while (1 << team_bits < Spread<S>::items_per_warp &&
         (a.rows << team_bits) * entries_at_once < a.entries)
    ++team_bits;
  loops.run(multiply_rows_kernel<S, T, Real, Finish>, sparse_grid<S>(a.rows << team_bits),
            sparse_threads, a, x, team_bits, finish);
}

// c_ij is the sum of a_ik b_kj. Its threads share the searches for b_kj, then each adds for a lane.
template <int S, class A, class B, class Real>
__global__ __launch_bounds__(sparse_threads) void multiply_matrices_kernel(SparseLanes<A, S> a,
                                                                           SparseLanes<B, S> b,
                                                                           SparseLanes<Real, S> c) {
  constexpr int width = Spread<S>::width;
  const std::size_t entry = sparse_item<S>();
  const unsigned member = threadIdx.x % width,
                 mates = ~0U >> (Warp::lanes - width) << (threadIdx.x % Warp::lanes - member);
  const int lane = min(Spread<S>::lane(), S - 1);
  follow_earlier_kernels();
  if (entry >= c.entries)
    return;
  const int i = first_not_below(c.starts, 0, c.rows, entry + 1) - 1, j = c.indices[entry];
  Real sum = 0;
  for (unsigned first = a.starts[i], end = a.starts[i + 1]; first < end; first += width) {
    const int found = first + member < end ? b.find(a.indices[first + member], j) : -1;
    if constexpr (width == 1) {
      sum += found >= 0 ? Real{a.values(first, lane)} * b.values(found, lane) : 0;
    } else {
      for (unsigned hits = __ballot_sync(mates, found >= 0) & mates; hits != 0; hits &= hits - 1) {
        const int finder = __ffs(hits) - 1;
        sum += Real{a.values(first + finder % width, lane)} *
               b.values(__shfl_sync(mates, found, finder), lane);
      }
    }
  }
  if (Spread<S>::has_lane())
    c.values(entry, lane) = sum;
}

template <int S, class A, class B, class Real>
void multiply_matrices(const LaneLoops<Gpu, S> &loops, SparseLanes<A, S> a, SparseLanes<B, S> b,
                       SparseLanes<Real, S> c) {
  loops.run(multiply_matrices_kernel<S, A, B, Real>, sparse_grid<S>(c.entries), sparse_threads, a,
            b, c);
}

} // namespace graft::detail
