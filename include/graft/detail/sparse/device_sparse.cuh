// Products of sparse matrices whose S lanes share a pattern, on the GPU. host_sparse.hpp describes
// them.
#pragma once

#include <graft/detail/sparse/device_lanes.cuh>
#include <graft/detail/sparse/host_sparse.hpp>

namespace graft::detail {

constexpr int sparse_threads = 256;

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

// c_ij is the sum of a_ik b_kj. Its threads share the searches for b_kj, then each adds for a lane.
template <int S, class A, class B, class Real>
__global__ __launch_bounds__(sparse_threads) void multiply_matrices_kernel(SparseLanes<A, S> a,
                                                                           SparseLanes<B, S> b,
                                                                           SparseLanes<Real, S> c,
                                                                           int team_bits) {
  constexpr int width = Spread<S>::width;
  const std::size_t item = sparse_item<S>(), entry = item >> team_bits;
  const unsigned team = 1U << team_bits, share = item & (team - 1);
  const unsigned member = threadIdx.x % width,
                 mates = ~0U >> (Warp::lanes - width) << (threadIdx.x % Warp::lanes - member);
  const int lane = min(Spread<S>::lane(), S - 1);
  follow_earlier_kernels();
  const bool is_there = entry < c.entries;
  const int i = is_there ? first_not_below(c.starts, 0, c.rows, entry + 1) - 1 : 0,
            j = is_there ? c.indices[entry] : 0;
  const unsigned end = is_there ? a.starts[i + 1] : 0;
  Real sum = 0;
  for (unsigned first = a.starts[i] + share * width; first < end; first += team * width) {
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
  if (sum = Spread<S>::sum(sum, team); is_there && share == 0 && Spread<S>::has_lane())
    c.values(entry, lane) = sum;
}

template <int S, class A, class B, class Real>
void multiply_matrices(const LaneLoops<Gpu, S> &loops, SparseLanes<A, S> a, SparseLanes<B, S> b,
                       SparseLanes<Real, S> c) {
  // The entries of a large C fill the card by themselves.
  const int team_bits = c.entries * S < 1 << 18 ? team_bits_for<S>(a, 8 * Spread<S>::width) : 0;
  loops.run(multiply_matrices_kernel<S, A, B, Real>, sparse_grid<S>(c.entries << team_bits),
            sparse_threads, a, b, c, team_bits);
}

} // namespace graft::detail
