// Iterative refinement with one set of factors, and the verdict on its x.
#pragma once

#include "sparse/direct/factorisation.hpp"

namespace graft::sparse {

struct RefinedSolution {
  std::vector<double> x; // finite
  DirectReport report;
  bool is_backward_stable; // x solves a system within rounding of the given one
};

// b is finite and not zero.
RefinedSolution solve_and_refine(Factorisation &factors, const std::vector<double> &b,
                                 double tolerance);

} // namespace graft::sparse
