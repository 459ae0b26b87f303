// Products of sparse matrices whose S lanes share a pattern, on the GPU. host_sparse.hpp describes
// them.
#pragma once

#include <graft/detail/sparse/device_lanes.cuh>
#include <graft/detail/sparse/host_sparse.hpp>

namespace graft::detail {

constexpr int sparse_threads = 256;

template <class Body>
void for_each_row(Gpu &exec, std::size_t size, std::size_t /*steps*/, const Body &body) {
  exec.for_each(size, body);
}

// A thread's loads are all issued before the first is used.
template <int S>
constexpr int entries_at_once = Spread<S>::items_per_warp == 1 ? 7 : 4;

template <int S>
dim3 sparse_grid(std::size_t items) {
  constexpr int per_block = sparse_threads / Spread<S>::width;
  return {static_cast<unsigned>((items + per_block - 1) / per_block), Spread<S>::grid_rows};
}

template <int S>
__device__ std::size_t sparse_item() {
  return (std::size_t{blockIdx.x} * sparse_threads + threadIdx.x) / Spread<S>::width;
}

// What the lanes leave of a warp can share a row of A. This is the base-2 logarithm of the threads
// for each lane that take an average row in one round.
template <int S>
int team_bits_for(const PatternView &a, std::size_t entries_per_thread) {
  int bits = 0;
  while (1 << bits < Spread<S>::items_per_warp && (a.rows << bits) * entries_per_thread < a.entries)
    ++bits;
  return bits;
}

template <int S, class T, class Real, class Finish>
__global__ __launch_bounds__(sparse_threads) void multiply_rows_kernel(SparseLanes<T, S> a,
                                                                       LaneView<Real, S> x,
                                                                       int team_bits,
                                                                       Finish finish) {
  constexpr int U = entries_at_once<S>;
  if (Spread<S>::items_per_warp == 1)
    team_bits = 0; // for the compiler to know
  const std::size_t i = sparse_item<S>() >> team_bits;
  const int team = 1 << team_bits, member = sparse_item<S>() & (team - 1), lane = Spread<S>::lane();
  const bool is_there = i < a.rows && Spread<S>::has_lane();
  let_next_kernel_start();
  const int start = is_there ? a.starts[i] : 0, end = is_there ? a.starts[i + 1] : 0;
  // Pointers, since 64-bit indices would take more time than the loads.
  const int *column = a.indices + start + member;
  const T *value = &a.values(start, lane) + member * S;
  const Real *factors = &x(0, lane);
  asm("" : "+l"(factors)); // or the compiler goes back to indices
  __builtin_assume(__isGlobal(factors));
  wait_for_earlier_kernels();
  std::remove_const_t<Real> sum = 0;
#pragma unroll 1
  for (int left = end - start - member; left > 0; left -= U * team) {
    std::remove_const_t<T> values[U];
    int columns[U];
#pragma unroll
    for (int n = 0; n < U; ++n, column += team, value += team * S) {
      values[n] = n * team < left ? __ldcs(value) : 0;
      columns[n] = n * team < left ? *column : 0;
    }
#pragma unroll
    for (int n = 0; n < U; ++n)
      sum += values[n] * (n * team < left ? factors[std::ptrdiff_t{columns[n]} * S] : 0);
  }
  if (sum = Spread<S>::sum(sum, team); is_there && member == 0)
    finish(i, lane, sum);
}

template <int S, class T, class Real, class Finish>
void multiply_rows(const LaneLoops<Gpu, S> &loops, SparseLanes<T, S> a, LaneView<Real, S> x,
                   const Finish &finish) {
  const int team_bits = team_bits_for<S>(a, entries_at_once<S>);
  loops.run(multiply_rows_kernel<S, T, Real, Finish>, sparse_grid<S>(a.rows << team_bits),
            sparse_threads, a, x, team_bits, finish);
}

template <int S, class T, class Sweep>
void sweep_rows(const LaneLoops<Gpu, S> &loops, SparseLanes<T, S> a, std::size_t /*bandwidth*/,
                const Sweep *sweeps, int count) {
  for (int s = 0; s < count; ++s)
    multiply_rows(loops, a, sweeps[s].x, sweeps[s]);
}

} // namespace graft::detail
