// The product of two sparse matrices on the GPU. host_matrix_product.hpp describes it.
#pragma once

#include <graft/detail/sparse/device_sparse.cuh>
#include <graft/detail/sparse/host_matrix_product.hpp>

namespace graft::detail {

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

// A team merges the rows of B that a row of A names. It needs no workspace, and the columns come
// out in order. It writes the row's length if indices is null, and otherwise its columns.
template <int S>
__global__ __launch_bounds__(sparse_threads) void merge_rows_kernel(PatternView a, PatternView b,
                                                                    const std::uint8_t *marks,
                                                                    int team_bits, int *lengths,
                                                                    const int *starts,
                                                                    int *indices) {
  const std::size_t i = sparse_item<1>() >> team_bits;
  const int team = 1 << team_bits, member = threadIdx.x & (team - 1);
  const unsigned mates = ~0U >> (Warp::lanes - team) << (threadIdx.x % Warp::lanes - member);
  if (i >= a.rows)
    return;
  const int first = a.starts[i], last = a.starts[i + 1];
  // A row takes its length times that of A's, so a dense one is given up.
  const int longest = min(1 << 14, (1 << 22) / ((last - first) / team + 1));
  int length = 0;
  for (int column = 0; length <= longest; ++column, ++length) {
    int next = INT_MAX;
    for (int k = first + member; k < last; k += team)
      if (marks == nullptr || marks[k] != 0) {
        const int row = a.indices[k], end = b.starts[row + 1],
                  at = first_not_below(b.indices, b.starts[row], end, column);
        next = at < end ? min(next, b.indices[at]) : next;
      }
    for (int distance = 1; distance < team; distance *= 2)
      next = min(next, __shfl_xor_sync(mates, next, distance));
    if (next == INT_MAX)
      break;
    column = next;
    if (indices != nullptr && member == 0)
      indices[starts[i] + length] = column;
  }
  if (indices == nullptr && member == 0)
    lengths[i] = length <= longest ? length : INT_MAX;
}

template <class Real, int S, class A, class B>
OwnedLanes<Gpu, Real, S> form_product(const LaneLoops<Gpu, S> &loops, SparseLanes<A, S> a,
                                      SparseLanes<B, S> b, const ProductRules &rules) {
  PatternOn<Gpu> pattern(a.rows, b.columns);
  const int team_bits = team_bits_for<1>(a, a.rows < 1 << 16 ? 1 : 8);
  const auto merge = [&](int *indices) {
    if (a.rows > 0)
      merge_rows_kernel<S>
          <<<sparse_grid<1>(a.rows << team_bits), sparse_threads, 0, loops.exec.stream()>>>(
              a, b, rules.marks, team_bits, pattern.lengths(), pattern.starts, indices);
    Gpu::check(cudaGetLastError(), "launching a kernel");
  };
  merge(nullptr);
  if (int *indices =
          pattern.allot(loops.exec, std::min<std::size_t>(rules.most_entries, INT_MAX - 1)))
    merge(indices);
  OwnedLanes<Gpu, Real, S> c(std::move(pattern));
  multiply_matrices(loops, a, b, c.view());
  return c;
}

} // namespace graft::detail
