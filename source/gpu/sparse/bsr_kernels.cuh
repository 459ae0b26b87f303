// y = alpha A x + beta y for small, medium and large blocks. What they differ in is how they keep
// the loads of A whole, aligned and many. Each starts those before it waits for x.
#pragma once

#include "gpu/sparse/bsr_tile.cuh"

namespace graft::bsr {

constexpr int most_threads = 512;

// The most rows of a block that make a vector of at most 16 bytes.
template <class T>
__host__ __device__ constexpr int pack_width(int block) {
  return sizeof(T) == 4 && block % 4 == 0 ? 4 : block % 2 == 0 ? 2 : 1;
}

// Small blocks are stored in groups of this many, with their packs interleaved.
constexpr unsigned group_size = 32;

// A thread holds U whole blocks in its registers.
template <class T, int B, int U>
__global__ __launch_bounds__(most_threads) void small_blocks(const BsrProduct<T> product) {
  constexpr int V = pack_width<T>(B), packs = B / V;
  using Rows = Pack<T, V>;
  const TileWork<T> work{product, B};
  work.start();
  const unsigned blocks = work.tile.blocks, skipped = work.tile.first_block % group_size;
  const unsigned lane = threadIdx.x % group_size;
  const Rows *values = reinterpret_cast<const Rows *>(product.values) +
                       (work.tile.first_block - skipped + threadIdx.x - lane) * (B * packs) + lane;
  const auto block_of = [&](int u) { return threadIdx.x + u * blockDim.x - skipped; };
  unsigned columns[U];
  Rows entries[U][B * packs];
#pragma unroll
  for (int u = 0; u < U; ++u)
    columns[u] = block_of(u) < blocks ? __ldcs(work.indices + block_of(u)) * unsigned{B} : 1U << 31;
#pragma unroll
  for (int u = 0; u < U; ++u)
#pragma unroll
    for (int k = 0; k < B * packs; ++k)
      entries[u][k] = block_of(u) < blocks
                          ? stream_in(values + u * blockDim.x * (B * packs) + k * group_size)
                          : Rows{};
  T *sums = dynamic_shared<T>();
  auto *ends = reinterpret_cast<std::uint16_t *>(sums + blocks * B);
  for (unsigned row = threadIdx.x; row < work.tile.rows; row += blockDim.x)
    ends[row] = work.row_end(row);

  wait_for_earlier_kernels();
  T x[U][B];
#pragma unroll
  for (int u = 0; u < U; ++u)
#pragma unroll
    for (int j = 0; j < B; ++j)
      x[u][j] = work.x_at(columns[u] + j);
#pragma unroll
  for (int u = 0; u < U; ++u)
#pragma unroll
    for (int pack = 0; pack < packs; ++pack) {
      Rows sum{};
#pragma unroll
      for (int j = 0; j < B; ++j)
        sum.add(entries[u][j * packs + pack], x[u][j]);
      if (block_of(u) < blocks)
        reinterpret_cast<Rows *>(sums)[block_of(u) * packs + pack] = sum;
    }
  work.finish(sums, work.tile.lanes, [=](unsigned row) { return ends[row]; });
}

// From Ampere on this takes no registers, and does not wait.
__device__ inline void start_copy_to_shared(int4 *to, const int4 *from, unsigned count) {
  for (unsigned k = threadIdx.x; k < count; k += blockDim.x) {
#if __CUDA_ARCH__ >= 800
    std::uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(to + k))),
                 "l"(from + k), "l"(policy)
                 : "memory");
#else
    to[k] = __ldcs(from + k);
#endif
  }
}

__device__ inline void finish_copy_to_shared() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

constexpr unsigned line_bytes = 128;

// The tile goes to shared memory in whole cache lines, whatever the block size, which is B unless
// that is 0. Groups of threads then take a row's columns in turn, V rows to a thread.
template <class T, int B, int V>
__global__ __launch_bounds__(most_threads) void medium_blocks(const BsrProduct<T> product) {
  using Rows = Pack<T, V>;
  const unsigned block = B != 0 ? B : product.block, packs = block / V;
  const TileWork<T> work{product, block};
  const unsigned rows = work.tile.rows, width = work.tile.blocks * block;
  const T *first = product.values + work.tile.first_block * block * block;
  const unsigned skipped = reinterpret_cast<std::size_t>(first) % line_bytes / sizeof(T);
  const unsigned words = ((skipped + width * block) * sizeof(T) + sizeof(int4) - 1) / sizeof(int4);
  start_copy_to_shared(dynamic_shared<int4>(), reinterpret_cast<const int4 *>(first - skipped),
                       words);
  work.start();

  const unsigned groups = min(32U, blockDim.x / (rows * packs)), team = groups * packs;
  const unsigned row = threadIdx.x / team, member = threadIdx.x % team;
  const unsigned left = row > 0 && row < rows ? work.row_end(row - 1) * block : 0;
  const unsigned right = row < rows ? work.row_end(row) * block : 0;
  T *sums = reinterpret_cast<T *>(dynamic_shared<int4>() + words), *x = sums + blockDim.x * V;
  wait_for_earlier_kernels();
  work.template gather_x<4>(x);
  finish_copy_to_shared();

  const Rows *values =
      reinterpret_cast<const Rows *>(dynamic_shared<T>() + skipped) + left * packs + member;
  Rows sum{};
#pragma unroll 4
  for (unsigned j = left + member / packs; j < right; j += groups, values += team)
    sum.add(Rows(*values), x[j]);
  reinterpret_cast<Rows *>(sums)[threadIdx.x] = sum;
  work.finish(sums, 1, [=](unsigned finished) { return (finished + 1) * groups; });
}

// The tile is one row, which is a dense panel. Groups of threads take its columns in turn, V rows
// to a thread, and load the next U while they multiply the last.
template <class T, int V, int U>
__global__ __launch_bounds__(most_threads) void large_blocks(const BsrProduct<T> product) {
  using Rows = Pack<T, V>;
  const TileWork<T> work{product, product.block};
  const unsigned packs = work.block / V, groups = blockDim.x / packs;
  const unsigned width = work.tile.blocks * work.block, step = groups * packs;
  const unsigned end = threadIdx.x < step ? width * packs : 0;
  const Rows *values =
      reinterpret_cast<const Rows *>(product.values) + work.tile.first_block * work.block * packs;
  Rows entries[U];
  const auto load = [&](int u, unsigned k) {
    entries[u] = k < end ? stream_in(values + k) : Rows{};
  };
#pragma unroll
  for (int u = 0; u < U; ++u)
    load(u, threadIdx.x + u * step);
  work.start();

  T *sums = dynamic_shared<T>(), *x = sums + blockDim.x * V;
  wait_for_earlier_kernels();
  work.template gather_x<1>(x);
  __syncthreads();

  Rows sum{};
  for (unsigned k = threadIdx.x, j = k / packs; k < end; k += U * step, j += U * groups) {
#pragma unroll
    for (int u = 0; u < U; ++u) {
      sum.add(entries[u], j + u * groups < width ? x[j + u * groups] : 0);
      load(u, k + (U + u) * step);
    }
  }
  reinterpret_cast<Rows *>(sums)[threadIdx.x] = sum;
  work.finish(sums, groups > 16 ? 4 : 1, [=](unsigned /*row*/) { return groups; });
}

} // namespace graft::bsr
