// LU with partial pivoting of one member of a batch. Each thread keeps its row throughout, and
// remembers the step at which that became the pivot, so no row is ever moved. The columns pass
// through registers a panel at a time (left-looking), and panels of zeros are skipped.
#pragma once

#include "dense/accuracy.hpp"
#include "dense/system.hpp"
#include "gpu/member_team.cuh"

#include <climits>

namespace graft {

template <int MostRows>
class MemberLu {
public:
  using Team = MemberTeam<MostRows>;
  static constexpr int width = Team::width;

  // factors has a row of the team's size for each column. Entry (k, i) becomes what row i held in
  // column k, divided by pivot k: L's multiplier if i came later, and U's entry if it came earlier.
  __device__ MemberLu(Team &team, int n, double *factors, int stride, short *pivot_rows)
      : team_(team), n_(n), factors_(factors), stride_(stride), pivot_rows_(pivot_rows),
        step_(team.rank < n ? waiting : n) {}

  // The component of a solution that this thread ends up with.
  __device__ int step() const { return step_; }

  // load(first, values) gives the thread's part of a panel. in_order takes the pivots from the
  // diagonal, where they must then be positive.
  template <class Load>
  __device__ graft_status factor(Load load, bool in_order) {
    unsigned largest_entry = 0;
    unsigned largest_factor = 0;
    for (int first = 0; first < n_; first += width) {
      double values[width];
      load(first, values);
#pragma unroll
      for (int c = 0; c < width; ++c)
        largest_entry = max(largest_entry, Team::magnitude(values[c]));
      if constexpr (MostRows > width)
        sweep_forward(values, first);
#pragma unroll
      for (int c = 0; c < width; ++c)
        if (first + c < n_) {
          eliminate(values, c, first + c, in_order);
          factors_[(first + c) * stride_ + team_.rank] = values[c];
          largest_factor = max(largest_factor, Team::magnitude(values[c]));
        }
    }
    if (team_.any(largest_entry >= Team::magnitude(HUGE_VAL)))
      return GRAFT_NOT_FINITE;
    if (team_.any(in_order ? !(reciprocal_ > 0) : reciprocal_ == 0))
      return in_order ? undecided : GRAFT_SINGULAR;
    const double largest = team_.largest(__hiloint2double(largest_factor, 0));
    return n_ * largest * largest < 1 / doubtful_share || !team_.any(is_doubtful()) ? GRAFT_SUCCESS
                                                                                    : undecided;
  }

  // Takes row `rank` of some right-hand sides, and leaves row step() of their solutions.
  template <int Count>
  __device__ void divide(double (&values)[Count]) {
    if constexpr (Count == 1)
      sweep<true>(values, 0, n_);
    else
      sweep_forward(values, n_);
    sweep<false>(values, 0, n_);
#pragma unroll
    for (int c = 0; c < Count; ++c)
      values[c] *= reciprocal_;
  }

private:
  static constexpr int waiting = INT_MAX;

  // values -= factor * row, from first on
  template <int Count>
  __device__ static void subtract(double (&values)[Count], double factor, const double2 *row,
                                  int first = 0) {
    if constexpr (Count == 1)
      values[0] -= factor * row->x;
#pragma unroll
    for (int pair = 0; pair < Count / 2; ++pair)
      if (pair >= first / 2) {
        const double2 entries = row[pair];
        if (2 * pair >= first)
          values[2 * pair] -= factor * entries.x;
        values[2 * pair + 1] -= factor * entries.y;
      }
  }

  // The pivot is the largest candidate to nine bits, which leaves the key room for the row.
  __device__ void eliminate(double (&values)[width], int c, int k, bool in_order) {
    const double entry = values[c];
    const bool is_candidate = in_order ? team_.rank == k : step_ == waiting;
    const unsigned key =
        1U << 31 | (Team::magnitude(entry) & ~1023U) | (entry != 0) << 10 | (1023 - team_.rank);
    const double reciprocal = 1 / (entry != 0 ? entry : 1);
    const bool is_pivot = team_.greatest(is_candidate ? key : 0) == key;
    if (is_pivot) {
      step_ = k;
      pivot_rows_[k] = team_.rank;
      values[c] = reciprocal_ = entry != 0 ? reciprocal : 0;
    }
    const double2 *row = team_.broadcast(is_pivot, values, c);
    values[c] = entry * (c % 2 == 0 ? row[c / 2].x : row[c / 2].y);
    if (step_ > k && entry != 0)
      subtract(values, values[c], row, c + 1);
  }

  // Applies L's steps in [first, last), or U's in reverse.
  template <bool IsForward, int Count>
  __device__ void sweep(double (&values)[Count], int first, int last) {
    constexpr int ahead = Count == 1 ? 8 : 4; // loads in flight
    const auto step_at = [&](int turn) { return IsForward ? first + turn : last - 1 - turn; };
#pragma unroll 1
    for (int done = 0; done < last - first; done += ahead) {
      double factors[ahead];
#pragma unroll
      for (int c = 0; c < ahead; ++c) {
        const int k = step_at(done + c);
        const bool applies = done + c < last - first && (IsForward ? step_ > k : step_ < k);
        factors[c] = applies ? factors_[k * stride_ + team_.rank] : 0;
      }
#pragma unroll
      for (int c = 0; c < ahead; ++c)
        if (done + c < last - first) {
          const double2 *row = team_.broadcast(step_ == step_at(done + c), values);
          if (Count == 1 || factors[c] != 0)
            subtract(values, factors[c], row);
        }
    }
  }

  __device__ void sweep_forward(double (&values)[width], int last) {
#pragma unroll 1
    for (int first = 0; first < last; first += 32) {
      const int end = min(first + 32, last);
      unsigned bits = 0;
#pragma unroll
      for (int c = 0; c < width; ++c)
        bits |= Team::magnitude(values[c]) | __double2loint(values[c]);
      if (team_.any(bits != 0 && step_ >= first && step_ < end))
        sweep<true>(values, first, end);
    }
  }

  __device__ bool is_doubtful() const {
    team_.sync();
    double subtracted = 0; // over the pivot
    for (int k = 0; k < step_ && step_ < n_; ++k)
      if (const double multiplier = factors_[k * stride_ + team_.rank]; multiplier != 0)
        subtracted += fabs(multiplier * factors_[step_ * stride_ + pivot_rows_[k]]);
    return !(subtracted < 1 / doubtful_share);
  }

  Team &team_;
  const int n_;
  double *const factors_;
  const int stride_;
  short *const pivot_rows_;
  int step_;              // n for a thread without a row
  double reciprocal_ = 1; // of the thread's pivot, or 0 if that is 0
};

} // namespace graft
