// What a graft_krylov holds.
#pragma once

#include "api/sparse/placed_operator.hpp"

#include <graft/krylov.h>

#include <optional>

struct graft_krylov {
  graft_krylov_method method;
  graft_operator a;
  std::optional<graft_operator> preconditioner;
  graft::KrylovLimits limits{};
  int restart = 30;
  graft::KrylovReport last{GRAFT_INCOMPLETE, 0, graft::not_a_number};
  bool has_same_matrix = false; // as in the last solve
  // The one of a's precision, from the first solve on.
  std::tuple<std::unique_ptr<graft::KrylovSolver<double>>,
             std::unique_ptr<graft::KrylovSolver<float>>>
      workers{};
};
