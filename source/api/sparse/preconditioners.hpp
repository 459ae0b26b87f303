// The table of preconditioners.
#pragma once

#include "api/sparse/placed_operator.hpp"
#include "sparse/solve/plan.hpp"

namespace graft {

struct PreconditionerRow {
  const char *name;
  // From a matrix, and its first GPU or no GPU. It is null for no preconditioner.
  SharedOperator<double> (*make)(const Bsr<double> &a, std::vector<int> gpus);
};

// Null after the last.
const PreconditionerRow *preconditioner_row(size_t index);
const PreconditionerRow &row_of(sparse::Preconditioner kind);

// Of this rank's rows and columns.
std::optional<graft_operator> make_preconditioner(sparse::Preconditioner kind,
                                                  const graft_operator &a);

} // namespace graft
