#include "gpu/substitution.hpp"

namespace graft {
namespace {

constexpr int sides = most_substituted_sides;
constexpr int tile = 32;
constexpr int warps = 8;

struct Triangle {
  const double *data;
  int size;
  std::size_t row_step, column_step;
  bool has_diagonal; // or else it is 1

  __device__ double operator()(int i, int j) const { return data[i * row_step + j * column_step]; }
};

// A component that is not yet known has all its bits set.
__device__ double wait_for(const double *component) {
  long long bits = -1;
  while (bits == -1)
    bits = *reinterpret_cast<const volatile long long *>(component);
  return __longlong_as_double(bits);
}

// Each block finds 32 components, from those of the earlier blocks as they appear. Its warps share
// the tiles of its rows, and the one with the diagonal tile finishes. Blocks take their turns from
// a counter, so none waits for one that has not started. U is solved as a mirrored L.
template <bool IsUpper>
__global__ void __launch_bounds__(tile *warps)
    substitute_triangle(Triangle a, ConstMatrix from, Matrix found, Matrix copy, int *turns) {
  __shared__ int own_turn;
  __shared__ double partial[warps][sides][tile];
  if (threadIdx.x == 0)
    own_turn = atomicAdd(turns, 1) + 1;
  __syncthreads();
  const int turn = own_turn, n = a.size;
  const int lane = threadIdx.x % tile, warp = threadIdx.x / tile;
  const auto place = [=](int index) { return IsUpper ? n - 1 - index : index; };
  const int row = turn * tile + lane;
  const bool finishes = warp == turn % warps;

  const double reciprocal =
      a.has_diagonal && finishes && row < n ? 1 / a(place(row), place(row)) : 1;
  double entries[tile];
  double values[sides] = {};
#pragma unroll
  for (int side = 0; side < sides; ++side)
    if (finishes && row < n && side < from.rows)
      values[side] = from(side, place(row));
  for (int first = warp * tile; first <= turn * tile; first += warps * tile) {
#pragma unroll
    for (int c = 0; c < tile; ++c)
      entries[c] = row < n && first + c < row ? a(place(row), place(first + c)) : 0;
    if (first == turn * tile)
      break;
    double known[sides];
#pragma unroll
    for (int side = 0; side < sides; ++side)
      known[side] = wait_for(&found(side, place(first + lane)));
#pragma unroll
    for (int c = 0; c < tile; ++c)
#pragma unroll
      for (int side = 0; side < sides; ++side)
        values[side] -= entries[c] * __shfl_sync(~0U, known[side], c);
  }
#pragma unroll
  for (int side = 0; side < sides; ++side)
    partial[warp][side][lane] = values[side];
  __syncthreads();
  if (!finishes)
    return;

#pragma unroll
  for (int side = 0; side < sides; ++side) {
    values[side] = 0;
#pragma unroll
    for (int other = 0; other < warps; ++other)
      values[side] += partial[other][side][lane];
  }
#pragma unroll
  for (int c = 0; c < tile; ++c)
#pragma unroll
    for (double &value : values) {
      const double known = __shfl_sync(~0U, value * reciprocal, c);
      if (c < lane)
        value -= entries[c] * known;
    }
#pragma unroll
  for (int side = 0; side < sides; ++side)
    if (const double x = values[side] * reciprocal; row < n) {
      *const_cast<volatile double *>(&found(side, place(row))) = isnan(x) ? NAN : x;
      if (side < copy.rows)
        copy(side, place(row)) = x;
    }
}

} // namespace

void substitute(detail::In factors, bool is_cholesky, detail::Out b, double *workspace,
                cudaStream_t stream) {
  const std::size_t n = factors.rows, leading = factors.leading;
  Gpu::check(cudaMemsetAsync(workspace, -1, substitution_workspace(n) * sizeof(double), stream),
             "clearing a workspace");
  const Matrix vectors(b.data, b.columns, n, b.leading);
  const Matrix half_way(workspace, sides, n), x(half_way.row(sides), sides, n);
  int *turns = reinterpret_cast<int *>(x.row(sides));
  const Triangle upper{factors.data, factors.rows, 1, leading, true};
  const Triangle lower = is_cholesky ? Triangle{factors.data, factors.rows, leading, 1, true}
                                     : Triangle{factors.data, factors.rows, 1, leading, false};
  const int blocks = (factors.rows + tile - 1) / tile;
  substitute_triangle<false>
      <<<blocks, tile * warps, 0, stream>>>(lower, vectors, half_way, {}, turns);
  substitute_triangle<true>
      <<<blocks, tile * warps, 0, stream>>>(upper, half_way, x, vectors, turns + 1);
  Gpu::check(cudaGetLastError(), "launching a kernel");
}

} // namespace graft
