// What the solver asks of CHOLMOD, UMFPACK and KLU.
#pragma once

#include "sparse/direct/direct_solver.hpp"

namespace graft::sparse {

// In the order in which they are tried.
enum class FactorMethod { cholesky, sparse_lu, strict_lu, strict_unscaled_lu };

enum class Pivots { usable, zero, negative }; // only Cholesky's can be negative

// Of one pattern, which has been ordered.
class LibraryFactors {
public:
  virtual ~LibraryFactors() = default;
  virtual const char *name() const = 0;
  virtual FactorCost cost() const = 0;
  // The values are in the pattern's order. Throws GRAFT_NO_MEMORY.
  virtual Pivots factor(const double *values) = 0;
  // Frees the factors, and keeps the analysis.
  virtual void discard() = 0;
  // In place, after usable pivots.
  virtual void solve(double *x) = 0;
};

// The pattern outlives the result. Its values only show which diagonal entries are zero.
std::unique_ptr<LibraryFactors> plan_factors(CsrView<double> a, FactorMethod method);

} // namespace graft::sparse
