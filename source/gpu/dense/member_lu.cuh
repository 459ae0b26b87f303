// LU with partial pivoting of one member of a batch. Each thread keeps its row throughout, and
// remembers the step at which that became the pivot, so no row is ever moved. The columns pass
// through registers a panel at a time (left-looking), and panels of zeros are skipped.
#pragma once

#include "gpu/dense/member_team.cuh"

#include <climits>

namespace graft {

// 1 / value to the last bit or so, without a branch. It is not finite for a subnormal value.
__device__ inline double quick_reciprocal(double value) {
  double estimate = 0;
  asm volatile("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
  const double error = fma(-value, estimate, 1);
  return fma(estimate, fma(error, error, error), estimate);
}

template <int MostRows>
class MemberLu {
public:
  using Team = MemberTeam<MostRows>;
  static constexpr int width = Team::width;

  struct Shared {
    alignas(16) double vectors[2][MostRows];
    short pivot_rows[MostRows];
  };

  // factors has a row of the team's size for each column. Entry (k, i) becomes what row i held in
  // column k, divided by pivot k: L's multiplier if i came later, and U's entry if it came earlier.
  // The pivot's own place gets its reciprocal.
  __device__ MemberLu(Team &team, Shared &shared, int n, double *factors, int stride)
      : team_(team), shared_(shared), n_(n), factors_(factors), stride_(stride),
        step_(team.rank < n ? waiting : team.rank) {}

  __device__ int step() const { return step_; }

  // load(first, values) gives the thread's part of a panel. in_order takes the pivots from the
  // diagonal, where they must then be positive. Returns false if a pivot is missing.
  template <class Load>
  __device__ bool factor(Load load, bool in_order) {
    for (int first = 0; first < (MostRows > width ? n_ : 1); first += width) {
      double values[width];
      load(first, values);
      sweep_forward(values, first);
      eliminate_panel(values, first, in_order);
    }
    if (team_.any(in_order ? !(pivot_ > 0) : pivot_ == 0))
      return false;
    shared_.pivot_rows[step_] = team_.rank;
    team_.sync();
    // The later tests would find this too, but without it nvcc makes a block's inverse 10% slower.
    return !Team::is_block || team_.largest(pivot_) < HUGE_VAL;
  }

  // Takes row `rank` of some right-hand sides, and leaves row step() of their solutions.
  __device__ void divide(double (&values)[width]) {
    sweep_forward(values, n_);
    sweep<false>(values, 0, (n_ + ahead - 1) / ahead * ahead);
    const double reciprocal = 1 / pivot_;
#pragma unroll
    for (int c = 0; c < width; ++c)
      values[c] *= reciprocal;
  }

  // Takes component `rank` of some right-hand sides, and leaves that of their solutions. For this a
  // thread works on the row that was pivot number `rank`, so that most steps stay within a warp.
  template <int Sides>
  __device__ void divide_vectors(double (&values)[Sides]) {
    const int rank = team_.rank;
    const int row = shared_.pivot_rows[rank];
    team_.sync();
#pragma unroll
    for (int side = 0; side < Sides; ++side)
      shared_.vectors[side][rank] = values[side];
    team_.sync();
#pragma unroll
    for (int side = 0; side < Sides; ++side)
      values[side] = shared_.vectors[side][row];
    team_.sync();
    for (int first = 0; first < n_; first += width)
      substitute<true>(values, row, first);
    for (int first = (n_ - 1) / width * width; first >= 0; first -= width)
      substitute<false>(values, row, first);
#pragma unroll
    for (int side = 0; side < Sides; ++side)
      values[side] = rank < n_ ? values[side] * factors_[rank * stride_ + row] : 0;
  }

  __device__ double divide(double value) {
    double values[] = {value};
    divide_vectors(values);
    return values[0];
  }

private:
  static constexpr int waiting = INT_MAX;
  static constexpr int ahead = 4; // loads in flight in a sweep

  // values -= factor * row, from first on
  __device__ static void subtract(double (&values)[width], double factor, const double2 *row,
                                  int first = 0) {
#pragma unroll
    for (int pair = 0; pair < width / 2; ++pair)
      if (pair >= first / 2) {
        const double2 entries = row[pair];
        if (2 * pair >= first)
          values[2 * pair] -= factor * entries.x;
        values[2 * pair + 1] -= factor * entries.y;
      }
  }

  // Stores the factors.
  __device__ void eliminate_panel(double (&values)[width], int first, bool in_order) {
    // The pivot is the largest candidate to nine bits, which leaves its key room for the row.
    const unsigned tag = 1U << 31 | (1023 - team_.rank);
    double *stored = factors_ + first * stride_ + team_.rank;
#pragma unroll
    for (int c = 0; c < width; ++c, stored += stride_) {
      const int k = first + c;
      if (k >= n_) {
        *stored = 0;
        continue;
      }
      const double entry = values[c];
      const bool is_zero = entry == 0;
      const unsigned key = tag | (Team::magnitude(entry) & ~1023U) | (is_zero ? 0 : 1024);
      const bool is_candidate = in_order ? team_.rank == k : step_ == waiting;
      values[c] = quick_reciprocal(is_zero ? 1 : entry);
      const bool is_pivot = team_.greatest(is_candidate ? key : 0) == key;
      step_ = is_pivot ? k : step_;
      pivot_ = is_pivot ? entry : pivot_;
      const double2 *row = team_.broadcast(is_pivot, values, c);
      const double reciprocal = c % 2 == 0 ? row[c / 2].x : row[c / 2].y;
      const double multiplier = entry * reciprocal;
      *stored = is_pivot ? reciprocal : multiplier;
      if (!Team::is_block || team_.any_lane(step_ > k && !is_zero))
        subtract(values, step_ > k ? multiplier : 0, row, c + 1);
    }
  }

  // Applies L's steps in [first, last), or U's in reverse.
  template <bool IsForward>
  __device__ void sweep(double (&values)[width], int first, int last) {
    constexpr int direction = IsForward ? 1 : -1;
    const auto fetch = [&](int k, double(&factors)[ahead]) {
#pragma unroll
      for (int c = 0; c < ahead; ++c, k += direction)
        factors[c] = (IsForward ? step_ > k : step_ < k) ? factors_[k * stride_ + team_.rank] : 0;
    };
    int k = IsForward ? first : last - 1;
    double next[ahead];
    fetch(k, next);
#pragma unroll 1
    for (int left = last - first; left > 0; left -= ahead) {
      double factors[ahead];
#pragma unroll
      for (int c = 0; c < ahead; ++c)
        factors[c] = next[c];
      if (left > ahead)
        fetch(k + direction * ahead, next);
#pragma unroll
      for (int c = 0; c < ahead; ++c, k += direction) {
        const double2 *row = team_.broadcast(step_ == k, values);
        if (factors[c] != 0)
          subtract(values, factors[c], row);
      }
    }
  }

  __device__ void sweep_forward(double (&values)[width], int last) {
#pragma unroll 1
    for (int first = 0; first < last; first += width) {
      bool has_entries = false;
#pragma unroll
      for (int c = 0; c < width; ++c)
        has_entries |= values[c] != 0;
      if (team_.any(has_entries && step_ >= first && step_ < first + width))
        sweep<true>(values, first, min(first + width, (last + ahead - 1) / ahead * ahead));
    }
  }

  // A panel's steps of L, or of U, on some vectors. The warp that has their rows goes first.
  template <bool IsForward, int Sides>
  __device__ void substitute(double (&values)[Sides], int row, int first) {
    const int top = team_.rank - team_.lane();
    const bool is_own = !Team::is_block || first / 32 * 32 == top;
    const bool follows = !is_own && (IsForward ? first < top : first > top);
    double factors[width];
    if (is_own || follows) {
      const double *stored = factors_ + first * stride_ + row;
#pragma unroll
      for (int c = 0; c < width; ++c, stored += stride_)
        factors[c] = *stored;
    }
    if (is_own) {
      const int place = team_.rank - first;
#pragma unroll
      for (int turn = 0; turn < width; ++turn) {
        const int c = IsForward ? turn : width - 1 - turn;
#pragma unroll
        for (double &value : values) {
          const double known = team_.from_lane(value, first - top + c);
          if (IsForward ? place > c : place < c)
            value -= factors[c] * known;
        }
      }
    }
    if constexpr (Team::is_block) {
#pragma unroll
      for (int side = 0; side < Sides; ++side)
        if (team_.rank >= first && team_.rank < first + width)
          shared_.vectors[side][team_.rank] = values[side];
      team_.sync();
#pragma unroll
      for (int side = 0; side < Sides; ++side)
        if (follows) {
          const auto *known = reinterpret_cast<const double2 *>(shared_.vectors[side] + first);
          double odd = 0;
#pragma unroll
          for (int pair = 0; pair < width / 2; ++pair) {
            values[side] -= factors[2 * pair] * known[pair].x;
            odd -= factors[2 * pair + 1] * known[pair].y;
          }
          values[side] += odd;
        }
    }
  }

  Team &team_;
  Shared &shared_;
  const int n_;
  double *const factors_;
  const int stride_;
  int step_; // its rank, for a thread without a row
  double pivot_ = 1;
};

} // namespace graft
