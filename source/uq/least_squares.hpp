// Least squares by A = Q R, with the residuals that leaving out a group of equations would give.
#pragma once

#include "uq/owned_matrix.hpp"

#include <optional>

namespace graft::uq {

class LeastSquares {
public:
  // A^T is unknowns x equations, and there are at least as many equations.
  explicit LeastSquares(OwnedMatrix a_transposed);

  // The first unknown whose column of A depends on those before it.
  std::optional<size_t> undetermined() const;

  // The part of the solution that is due to the right-hand sides of the equations from first.
  OwnedMatrix solve(size_t first, ConstMatrix right) const;

  // Weights that turn the residuals of a group of equations into the one that its first would have
  // if the group were left out. Empty if the other equations do not determine the unknowns.
  std::vector<double> leave_out(size_t first, size_t equations) const;

  static double bytes(size_t unknowns, size_t equations);

private:
  OwnedMatrix q_transposed_, r_transposed_;
};

} // namespace graft::uq
