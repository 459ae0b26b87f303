// What a pass over a matrix shows of the methods that may suit it.
#pragma once

#include "sparse/matrix/bsr.hpp"

#include <string>

namespace graft::sparse {

struct Survey {
  size_t rows = 0, entries = 0;
  std::string asymmetry; // names an entry that differs from its mirror image, or is empty
  double skew = 0;       // the mean share of a row that its mirror image lacks
  bool has_positive_diagonal = true, has_zero_diagonal = false;
  bool has_null_constant = false; // every row adds up to zero, but for rounding
  // Shares of the rows
  double balanced = 0;  // add up to nearly zero, as in diffusion and elasticity
  double diffusive = 0; // add up to zero or more, and mostly oppose their diagonal
  double heavy = 0;     // add up to much of their size, as in a mass matrix or a short time step

  bool may_be_definite() const { return has_positive_diagonal && asymmetry.empty(); }
};

// a has blocks of 1.
Survey survey(const Bsr<double> &a, int threads);

} // namespace graft::sparse
