#include "gpu/dense/substitution.hpp"

namespace graft {
namespace {

constexpr int sides = most_substituted_sides;
constexpr int tile = 32;
constexpr int warps = 4;
constexpr int group = 4;

struct Triangle {
  const double *data;
  int size;
  std::size_t row_step, column_step;
  bool has_diagonal; // or else it is 1

  __device__ double operator()(int i, int j) const { return data[i * row_step + j * column_step]; }
};

// A component that is not yet known has all its bits set.
__device__ void wait_for(ConstMatrix found, int i, double (&known)[sides]) {
  for (bool is_missing = true; is_missing;) {
    is_missing = false;
#pragma unroll
    for (int side = 0; side < sides; ++side) {
      known[side] = *const_cast<const volatile double *>(&found(side, i));
      is_missing |= __double_as_longlong(known[side]) == -1;
    }
  }
}

// Each lane of a warp holds one row of a tile, and that row's value for each side.
struct Row {
  double entries[tile];
  double values[sides];
};

// Lets all lanes read each lane's values, which takes less time than shuffles do.
class LaneExchange {
public:
  __device__ void post(int lane, const double (&values)[sides]) {
    __syncwarp();
#pragma unroll
    for (int side = 0; side < sides; ++side)
      values_[lane][side] = values[side];
    __syncwarp();
  }
  __device__ double operator()(int lane, int side) const { return values_[lane][side]; }

private:
  alignas(16) double values_[tile][sides];
};

// The separate sums do not wait for each other.
__device__ void subtract_tile(Row &row, const LaneExchange &known) {
  double sums[sides][4] = {};
#pragma unroll
  for (int c = 0; c < tile; ++c)
#pragma unroll
    for (int side = 0; side < sides; ++side)
      sums[side][c % 4] += row.entries[c] * known(c, side);
#pragma unroll
  for (int side = 0; side < sides; ++side)
    row.values[side] -= (sums[side][0] + sums[side][1]) + (sums[side][2] + sums[side][3]);
}

// Leaves the components times their diagonal entries. To exchange values less often, every lane
// solves for a whole group. Corners are the groups' own triangles, with reciprocals on the
// diagonal.
__device__ void solve_tile(Row &row, int lane, const double (&corners)[tile][group],
                           LaneExchange &board) {
#pragma unroll
  for (int first = 0; first < tile; first += group) {
    board.post(lane, row.values);
#pragma unroll
    for (int side = 0; side < sides; ++side) {
      double x[group];
#pragma unroll
      for (int k = 0; k < group; ++k) {
        x[k] = board(first + k, side);
#pragma unroll
        for (int m = 0; m < k; ++m)
          x[k] -= corners[first + k][m] * x[m];
        x[k] *= corners[first + k][k];
        if (first + k < lane)
          row.values[side] -= row.entries[first + k] * x[k];
      }
    }
  }
}

// Each block finds 32 components, from those of the earlier blocks as they appear. Its warps share
// the tiles of its rows, and the one with the diagonal tile finishes. Blocks take their turns from
// a counter, so none waits for one that has not started. U is solved as a mirrored L.
template <bool IsUpper>
__global__ void __launch_bounds__(tile *warps)
    substitute_triangle(Triangle a, ConstMatrix from, Matrix found, Matrix copy, int *turns) {
  __shared__ int own_turn;
  __shared__ LaneExchange boards[warps];
  __shared__ double corners[tile][group];
  if (threadIdx.x == 0)
    own_turn = atomicAdd(turns, 1) + 1;
  __syncthreads();
  const int turn = own_turn, n = a.size;
  const int lane = threadIdx.x % tile, warp = threadIdx.x / tile;
  const auto place = [=](int index) { return IsUpper ? n - 1 - index : index; };
  const int i = turn * tile + lane;
  const auto entry = [=](int j) { return i < n && j < i ? a(place(i), place(j)) : 0; };
  const bool finishes = warp == turn % warps;

  Row row{};
  const double reciprocal = a.has_diagonal && finishes && i < n ? 1 / a(place(i), place(i)) : 1;
#pragma unroll
  for (int k = 0; k < group; ++k)
    if (finishes)
      corners[lane][k] = k == i % group ? reciprocal : entry(i - i % group + k);
#pragma unroll
  for (int side = 0; side < sides; ++side)
    if (finishes && i < n && side < from.rows)
      row.values[side] = from(side, place(i));
  for (int first = warp * tile; first <= turn * tile; first += warps * tile) {
#pragma unroll
    for (int c = 0; c < tile; ++c)
      row.entries[c] = entry(first + c);
    if (first == turn * tile)
      break;
    double known[sides];
    wait_for(found, place(first + lane), known);
    boards[warp].post(lane, known);
    subtract_tile(row, boards[warp]);
  }
  boards[warp].post(lane, row.values);
  __syncthreads();
  if (!finishes)
    return;

#pragma unroll
  for (int side = 0; side < sides; ++side) {
    row.values[side] = 0;
#pragma unroll
    for (const LaneExchange &partial : boards)
      row.values[side] += partial(lane, side);
  }
  solve_tile(row, lane, corners, boards[warp]);
#pragma unroll
  for (int side = 0; side < sides; ++side)
    if (const double x = row.values[side] * reciprocal; i < n) {
      *const_cast<volatile double *>(&found(side, place(i))) = isnan(x) ? NAN : x;
      if (side < copy.rows)
        copy(side, place(i)) = x;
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
