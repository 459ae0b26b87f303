// What a user would call on the CPU without Graft.
#pragma once

#include "systems.hpp"

#include <gsl/gsl_permutation.h>

#include <memory>

namespace bench {

// 0 if the BLAS does not tell.
int blas_threads();

// Seconds per system. x is given the right-hand sides, by columns, and returns the solutions.
// dgesv's column-major copies are made outside the timing.
double time_dgesv(const Systems &systems, Values &x, int threads = 1);

// The same for random systems, with the solutions checked.
double time_checked_dgesv(const Systems &systems, int threads = 1);

// The routines of a GSL-era code, but with their workspace made once.
class GslRoutines {
public:
  explicit GslRoutines(std::size_t n);

  // Returns whether every residual is below 1e-6.
  bool solve(const double *a, const double *b, double *x);
  void invert(const double *a, double *inverse);

private:
  void factor(const double *a);

  std::size_t n_;
  Values lu_, product_;
  std::unique_ptr<gsl_permutation, void (*)(gsl_permutation *)> order_;
};

} // namespace bench
