// y = alpha A x + beta y from one triangle of a symmetric A. The triangle is cut into strips of
// columns, the strips' rows are laid end to end, and each thread block takes an equal run of them.
// It reads them once, and takes both their row sums and their column sums, which stand for the
// mirrored entries. A second kernel adds those in a fixed order, where atomics would let timing
// change the bits.
#pragma once

#include "core/vector_product.hpp"
#include "gpu/streaming.cuh"

namespace graft::symv {

constexpr int lanes = 32, columns_per_lane = 16, strip_width = lanes * columns_per_lane;
constexpr int most_warps = 8, adding_warps = 8;

template <class T>
constexpr int rows_at_once = sizeof(double) / sizeof(T);

// The matrix may hold only every strip_step-th strip from first_strip on, side by side.
struct Strips {
  int n, first_strip, strip_step, count;
  bool is_lower;

  __host__ __device__ int left(int strip) const {
    return (first_strip + strip * strip_step) * strip_width;
  }
  __host__ __device__ int top(int strip) const { return is_lower ? left(strip) : 0; }
  __host__ __device__ int height(int strip) const {
    return is_lower ? n - left(strip) : left(strip) + strip_width;
  }
  // The rows of the strips before it.
  __host__ __device__ std::int64_t start(int strip) const {
    return std::int64_t{strip} * (height(0) + height(strip - 1)) / 2;
  }
  __device__ int strip_at(std::int64_t position) const {
    int strip = 0;
    for (int step = 1 << (31 - __clz(count)); step > 0; step /= 2)
      if (strip + step < count && start(strip + step) <= position)
        strip += step;
    return strip;
  }
};

template <class T>
struct SymvProduct {
  const T *a;
  std::size_t stride;
  Strips strips;
  int run;        // rows for each thread block
  T *row_sums;    // one for each row of each strip
  T *column_sums; // strip_width for each thread block and strip, at the sum of their numbers
  VectorProduct<T> vectors;
};

// Adds each of R values over the warp. Lane l gets the sum of value l * R / lanes. Every exchange
// halves the values that a lane carries, so R sums take little more than one.
template <int R, class T>
__device__ T sum_over_warp(T (&values)[R]) {
#pragma unroll
  for (int kept = R / 2, distance = lanes / 2; distance > 0; kept /= 2, distance /= 2) {
    const bool is_high = (threadIdx.x & distance) != 0;
    if (kept == 0)
      values[0] += __shfl_xor_sync(~0U, values[0], distance);
#pragma unroll
    for (int r = 0; r < kept; ++r)
      values[r] = (is_high ? values[r + kept] : values[r]) +
                  __shfl_xor_sync(~0U, is_high ? values[r] : values[r + kept], distance);
  }
  return values[0];
}

// Rows [top, bottom) of a strip. A warp takes R at a time. It loads single entries, so that any
// alignment will do. Both kinds of sums go to shared memory, the column sums by warps.
template <int R, class T>
__device__ void multiply_rows(const SymvProduct<T> &p, int strip, int top, int bottom, T *row_sums,
                              T *column_sums) {
  constexpr int C = columns_per_lane;
  const int lane = threadIdx.x, warp = threadIdx.y, n = p.strips.n, left = p.strips.left(strip);
  const bool is_lower = p.strips.is_lower;
  T x[C], columns[C] = {};
#pragma unroll
  for (int c = 0; c < C; ++c) {
    const int j = left + c * lanes + lane;
    x[c] = j < n ? p.vectors.x.data[j] : 0;
  }
  for (int first = top + warp * R; first < bottom; first += blockDim.y * R) {
    T entries[R][C], row_x[R], diagonal[R], rows[R];
#pragma unroll
    for (int r = 0; r < R; ++r) {
      const int i = min(first + r, bottom - 1), own = i - left - lane;
      const T *a = p.a + i * p.stride + strip * strip_width + lane;
      // The lane's offsets that lie in the triangle, off its diagonal.
      const int from = is_lower ? 0 : own + 1;
      const int to = first + r >= bottom ? 0 : is_lower ? own : n - left - lane;
#pragma unroll
      for (int c = 0; c < C; ++c)
        entries[r][c] = c * lanes >= from && c * lanes < to ? __ldcs(a + c * lanes) : 0;
      diagonal[r] = lane == 0 && own >= 0 && own < strip_width ? a[own] : 0;
      row_x[r] = p.vectors.x.data[i];
    }
#pragma unroll
    for (int r = 0; r < R; ++r) {
      rows[r] = diagonal[r] * row_x[r];
#pragma unroll
      for (int c = 0; c < C; ++c) {
        rows[r] += entries[r][c] * x[c];
        columns[c] += entries[r][c] * row_x[r];
      }
    }
    const T sum = sum_over_warp(rows);
    if (const int i = first + lane * R / lanes; lane % (lanes / R) == 0 && i < bottom)
      row_sums[i - top] = sum;
  }
#pragma unroll
  for (int c = 0; c < C; ++c)
    column_sums[warp * strip_width + c * lanes + lane] = columns[c];
}

// This keeps the memory busy until the kernel before has ended. Only those rows that cross the
// whole strip inside the triangle.
template <class T>
__device__ void prefetch_rows(const SymvProduct<T> &p, int strip, int top, int count) {
  constexpr int line = 128 / sizeof(T), lines = strip_width / line;
  const int left = p.strips.left(strip), right = left + strip_width, n = p.strips.n;
  for (int k = threadIdx.y * lanes + threadIdx.x; k < min(count, p.run) * lines;
       k += blockDim.y * lanes)
    if (const int i = top + k / lines;
        p.strips.is_lower ? i >= right && i < n : i < left && right <= n)
      prefetch_to_l2(p.a + i * p.stride + strip * strip_width + k % lines * line);
}

// Writes come only at the end of a strip, since a trickle of them slows the reads by a twentieth.
template <class T, int R = rows_at_once<T>>
__global__ __launch_bounds__(most_warps *lanes, 2) void multiply_strips(const SymvProduct<T> p) {
  let_next_kernel_start();
  T *column_sums = dynamic_shared<T>(), *row_sums = column_sums + blockDim.y * strip_width;
  const Strips &strips = p.strips;
  const int thread = threadIdx.y * lanes + threadIdx.x, threads = blockDim.y * lanes;
  std::int64_t position = std::int64_t{blockIdx.x} * p.run;
  const std::int64_t end = min(position + p.run, strips.start(strips.count));
  int strip = strips.strip_at(position);
  prefetch_rows(p, strip, strips.top(strip) + (position - strips.start(strip)), 2 * R * blockDim.y);
  wait_for_earlier_kernels();
  for (; position < end; position = strips.start(++strip)) {
    const int top = strips.top(strip) + (position - strips.start(strip));
    const int bottom = min(top + int(min(end, strips.start(strip + 1)) - position), strips.n);
    multiply_rows<R>(p, strip, top, bottom, row_sums, column_sums);
    __syncthreads();
    for (int i = thread; i < bottom - top; i += threads)
      p.row_sums[position + i] = row_sums[i];
    for (int j = thread; j < strip_width; j += threads) {
      T sum = 0;
      for (int warp = 0; warp < blockDim.y; ++warp)
        sum += column_sums[warp * strip_width + j];
      p.column_sums[std::size_t(blockIdx.x + strip) * strip_width + j] = sum;
    }
    __syncthreads();
  }
}

// A block takes 32 entries of y, and its warps share their terms.
template <class T>
__global__ __launch_bounds__(adding_warps *lanes) void add_strips(const SymvProduct<T> p) {
  let_next_kernel_start();
  const Strips &strips = p.strips;
  const int lane = threadIdx.x, warp = threadIdx.y, i = blockIdx.x * lanes + lane;
  int runs = 0;
  const T *column_sums = p.column_sums + i % strip_width;
  if (i / strip_width % strips.strip_step == strips.first_strip) {
    const int strip = i / strip_width / strips.strip_step, first = strips.start(strip) / p.run;
    runs = (strips.start(strip + 1) - 1) / p.run + 1 - first;
    column_sums += std::size_t(first + strip) * strip_width;
  }
  const auto term = [&](int k) -> const T * {
    if (k < runs)
      return column_sums + k * strip_width;
    const int strip = k - runs, row = i - strips.top(strip);
    const bool has_row = strip < strips.count && row >= 0 && row < strips.height(strip);
    return has_row ? p.row_sums + strips.start(strip) + row : nullptr;
  };
  wait_for_earlier_kernels();
  T sum = 0;
  for (int k = warp; i < strips.n && k < runs + strips.count; k += 8 * adding_warps) {
    T terms[8];
#pragma unroll
    for (int u = 0; u < 8; ++u) {
      const T *address = term(k + u * adding_warps);
      terms[u] = address != nullptr ? *address : 0;
    }
    for (const T value : terms)
      sum += value;
  }
  __shared__ T of_warp[adding_warps][lanes];
  of_warp[warp][lane] = sum;
  __syncthreads();
  if (warp != 0 || i >= strips.n)
    return;
  for (int other = 1; other < adding_warps; ++other)
    sum += of_warp[other][lane];
  p.vectors.store(i, sum);
}

} // namespace graft::symv
