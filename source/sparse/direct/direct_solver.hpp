// A sparse direct solver: SuiteSparse's factors, refinement, and a verdict on x.
#pragma once

#include "sparse/matrix/csr.hpp"

#include <graft/status.h>

#include <memory>
#include <string>

namespace graft::sparse {

// False without SuiteSparse. DirectSolver's constructor then throws GRAFT_INVALID_ARGUMENT.
bool has_direct_solver();

// Predicted. The seconds are factor's, by a fixed model of one core.
struct FactorCost {
  double flops, bytes, seconds;
};

struct DirectReport {
  graft_status status;
  double residual; // |b - A x|_2 / |b|_2
  double error;    // estimates max|x - exact| / max|x|, apart from the null space
  bool is_singular;
  std::string cause;
};

class Factorisation;

class DirectSolver {
public:
  // a is square with ascending, distinct columns and finite values, and its arrays outlive the
  // solver. may_be_definite: a is symmetric to rounding, with a positive diagonal. This only
  // orders and analyses.
  DirectSolver(CsrView<double> a, bool may_be_definite);
  ~DirectSolver();
  DirectSolver(DirectSolver &&) noexcept;
  DirectSolver &operator=(DirectSolver &&) noexcept;

  FactorCost cost() const;

  // "cholmod", "umfpack" or "klu", of the factors now held or planned.
  const char *name() const;

  // Factors a's present values, and reuses the symbolic work of earlier calls. Throws
  // GRAFT_NO_MEMORY before it tries factors that will not fit, and GRAFT_SINGULAR if it can make no
  // usable ones.
  void factor(bool may_be_definite);

  // Whether factor found a null space, well apart from the rest of the spectrum.
  bool is_singular() const;

  // x = (factors)^-1 b, a fixed linear map that does not read a. x may be b.
  void apply(const double *b, double *x);

  // Refines against a, whose values must be those last factored, and may factor them again by a
  // safer method. x may be b. The status is GRAFT_SUCCESS if the error is within 100 * tolerance,
  // GRAFT_SINGULAR if there is no solution, and otherwise GRAFT_INACCURATE. x is the best found.
  DirectReport solve(const double *b, double *x, double tolerance);

private:
  std::unique_ptr<Factorisation> factors_;
};

} // namespace graft::sparse
