// Products of the inputs' orthonormal polynomials.
#pragma once

#include "uq/inputs.hpp"
#include "uq/multi_index.hpp"

namespace graft::uq {

struct Basis {
  RandomInputs inputs;
  size_t degree; // the highest in any input
  IndexSet terms;

  static Basis total_degree(const RandomInputs &inputs, size_t degree) {
    return {inputs, degree, IndexSet::total_degree(inputs.size(), degree)};
  }

  // Row 0 gets each term's value. Row 1 + k, if there are more, gets its slope along xi_k.
  void evaluate(const double *xi, Matrix rows) const;
  // Row i gets the values at point first + i.
  void tabulate(const Locate &locate, size_t first, Matrix rows) const;
};

} // namespace graft::uq
