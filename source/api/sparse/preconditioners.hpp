// The table of preconditioners.
#pragma once

#include "api/sparse/placed_operator.hpp"
#include "sparse/solve/plan.hpp"

namespace graft {

// What multigrid is told of the unknowns. With no fields, those of a's blocks are tried.
struct NearNull {
  int fields = 0;
  size_t count = 0;
  std::vector<double> vectors{}; // a row for each unknown

  // These two check a caller's arguments.
  static NearNull given(size_t unknowns_per_node, const gsl_matrix *vectors);
  static NearNull of_rigid_body(const gsl_matrix *coordinates);
};

struct PreconditionerRow {
  const char *name;
  // Null for no preconditioner. All ranks call it together.
  SharedOperator<double> (*make)(const PlacedOperator<double> &a, const NearNull &near_null);
};

// Null after the last.
const PreconditionerRow *preconditioner_row(size_t index);
const PreconditionerRow &row_of(sparse::Preconditioner kind);

} // namespace graft
