// A sparse triangular solve in one launch. A warp takes a block row and polls the entries of x that
// it needs, which hold a mark until they are known. Rows start in the order of their levels, so all
// that a row waits for has started too.
#include "gpu/product_kernels.hpp"
#include "gpu/sparse/bsr_tile.cuh"
#include "sparse/preconditioners/factors.hpp"

namespace graft {
namespace {

constexpr int lanes = 32, warps = 8;

template <class T>
struct Sweep {
  const int *order, *indices;
  const std::int64_t *starts;
  const T *values;
  unsigned rows, block;
  unsigned *tickets; // zero between launches
  const T *b;
  volatile T *x;
};

// The mark is the NaN with all bits set.
__device__ bool is_mark(float value) { return __float_as_int(value) == -1; }
__device__ bool is_mark(double value) { return __double_as_longlong(value) == -1; }

template <class T>
__global__ __launch_bounds__(warps *lanes) void sweep_rows(const Sweep<T> s) {
  __shared__ unsigned ticket; // since thread blocks need not start in the order of their numbers
  if (threadIdx.x == 0)
    ticket = atomicInc(s.tickets, gridDim.x - 1);
  __syncthreads();
  const size_t position = size_t{ticket} * warps + threadIdx.x / lanes;
  if (position >= s.rows)
    return;
  const size_t row = s.order[position];
  const std::int64_t first = s.starts[row];
  const unsigned width = (s.starts[row + 1] - first) * s.block, lane = threadIdx.x % lanes;
  const T *values = s.values + first * s.block * s.block;
  unsigned sharing = lanes; // the lanes that share one row of the blocks
  while (sharing > 1 && sharing * s.block > lanes)
    sharing /= 2;
  for (unsigned top = 0; top < s.block; top += lanes / sharing) {
    constexpr int U = 4;
    const unsigned i = top + lane / sharing;
    const T right = i < s.block ? s.b[row * s.block + i] : 0;
    T sum = 0;
    for (unsigned left = lane % sharing; i < s.block && left < width; left += U * sharing) {
      T entries[U], known[U];
      volatile const T *sources[U];
#pragma unroll
      for (int u = 0; u < U; ++u) {
        const unsigned j = left + u * sharing;
        entries[u] = j < width ? values[size_t{j} * s.block + i] : 0;
        sources[u] = j < width
                         ? s.x + size_t(s.indices[first + j / s.block]) * s.block + j % s.block
                         : nullptr;
      }
      for (bool is_waiting = true; is_waiting;) {
        is_waiting = false;
#pragma unroll
        for (int u = 0; u < U; ++u)
          known[u] = sources[u] != nullptr ? *sources[u] : 0;
#pragma unroll
        for (int u = 0; u < U; ++u)
          is_waiting |= is_mark(known[u]);
      }
#pragma unroll
      for (int u = 0; u < U; ++u)
        sum += entries[u] * known[u];
    }
    const T result = right - bsr::sum_over(sharing, sum);
    if (i < s.block && lane % sharing == 0)
      s.x[row * s.block + i] = is_mark(result) ? static_cast<T>(not_a_number) : result;
  }
}

template <class T>
std::vector<int> order_by_level(const Bsr<T> &triangle, bool is_lower) {
  const size_t rows = triangle.block_rows();
  const std::vector<int> levels = levels_of(triangle, is_lower);
  return gather_rows<bool>(rows, rows,
                           [&](auto visit) {
                             for (size_t row = 0; row < rows; ++row)
                               visit(levels[row], row, true);
                           })
      .indices;
}

} // namespace

template <class T>
SweepOn<Gpu, T>::SweepOn(Gpu &gpu, const Bsr<T> &triangle, bool is_lower) : shape_(triangle) {
  const std::vector<int> order = order_by_level(triangle, is_lower);
  load(gpu, order_, order);
  load(gpu, indices_, triangle.indices);
  load(gpu, starts_, triangle.starts);
  load(gpu, values_, as_row(triangle.values.data(), triangle.indices.size() * shape_.block_area()));
  gpu.synchronize();
}

template <class T>
void SweepOn<Gpu, T>::solve(Gpu &gpu, const T *b, T *x) {
  const unsigned rows = shape_.block_rows();
  Gpu::check(cudaMemsetAsync(x, 0xFF, shape_.rows * sizeof(T), gpu.stream()), "marking a vector");
  launch(sweep_rows<T>, {(rows + warps - 1) / warps, warps * lanes, 0, false}, gpu.stream(),
         Sweep<T>{order_.data(), indices_.data(), starts_.data(), values_.data(), rows,
                  static_cast<unsigned>(shape_.block), tickets_.reserve(gpu, 1), b, x});
}

template class SweepOn<Gpu, float>;
template class SweepOn<Gpu, double>;

} // namespace graft
