// The options of <graft/multigrid.hpp>. New ones join at the end.
#pragma once

namespace graft {

struct MultigridOptions {
  // Unknown i belongs to field i % fields, and each field is coarsened by itself.
  int fields = 1;
  // Before and after each coarse correction, from 1 to 8.
  int smoothing_steps = 2;
  // Unknowns merge along negative entries of at least this share of their row's largest.
  double strength_threshold = 0.3;
};

} // namespace graft
