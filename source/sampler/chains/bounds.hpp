// Tests many points against linear bounds.
#pragma once

#include "core/arrays.hpp"

#include <graft/linalg.hpp>

namespace graft {

// A point is inside when row k, times the point, lies in interval k, for every k.
struct LinearBounds {
  ConstMatrix rows;
  const Interval *intervals;
};

// Points are padded to a multiple of this length with finite values that no bound reads, so that
// each is whole vectors and cache lines.
constexpr size_t point_padding = 32;

class Gpu;

// As mark_outside, in one kernel. Returns false, having done nothing, if the card or the shape does
// not suit it.
bool mark_outside_fused(Gpu &gpu, LinearBounds bounds, ConstMatrix points, int *outside);

// Sets outside[j] = 1 if row j of points is outside, and leaves it alone otherwise.
template <class Exec>
void mark_outside(Exec &exec, LinearBounds bounds, ConstMatrix points, Buffer<Exec> &scratch,
                  int *outside) {
  if constexpr (!Exec::is_host)
    if (mark_outside_fused(exec, bounds, points, outside))
      return;
  const Matrix values = scratch.matrix(points.rows, bounds.rows.rows);
  const Interval *intervals = bounds.intervals;
  multiply(exec, points.block(0, 0, points.rows, bounds.rows.columns), transposed(bounds.rows),
           values);
  exec.for_each_team(points.rows, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t j) {
    const int violations = team.sum(static_cast<int>(values.columns), [&](int k) {
      return int{values(j, k) < intervals[k].low} + int{values(j, k) > intervals[k].high};
    });
    if (violations != 0 && team.is_leader())
      outside[j] = 1;
  });
}

} // namespace graft
