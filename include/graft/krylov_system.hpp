// What the solvers of <graft/krylov.hpp> are given, and what they report.
#pragma once

#include <graft/lanes.hpp>
#include <graft/status.h>

#include <array>
#include <cstddef>
#include <functional>
#include <limits>

namespace graft {

// All pointers are to the executor's memory, and the functions queue their work on its stream.
template <class Scalar>
struct KrylovSystem {
  using Map = std::function<void(const Scalar *x, Scalar *y)>;

  Map a; // y = A x
  const Scalar *b = nullptr;
  Scalar *x = nullptr;  // the first guess, and then the best iterate
  Map preconditioner{}; // y = M x, where M is near the inverse of A; may be empty
  // Turns sums over this process's entries into whole inner products, as MPI_Allreduce does.
  std::function<void(Scalar *sums, std::size_t count)> complete_inner_products{};

  // Either promise saves the solve with noise that otherwise tells how A amplifies a residual.
  // A is that of the solver's last solve.
  bool has_same_matrix = false;
  // M is near the inverse on every vector, as Multigrid::is_near_inverse() tells.
  bool is_preconditioner_near = false;
};

struct KrylovLimits {
  // On |b - A x| / |b|. The error may be 100 times this, relative to the largest entry of x.
  double tolerance = 1e-8;
  int max_iterations = 10000;
  // False for the residual test alone, as inside an outer iteration that has a test of its own.
  bool checks_error = true;
  // Whether to stop once it is plain that the iterations will not be enough.
  bool gives_up_early = false;
};

struct KrylovReport {
  graft_status status;
  int iterations;
  double residual; // |b - A x| / |b|, computed from the x that is returned
  // Estimates the largest error over the largest entry of x. It is NaN if nothing was estimated.
  double error = std::numeric_limits<double>::quiet_NaN();
  // A is singular, or too nearly so for the method. The error is then apart from the null space.
  bool is_singular = false;
  // Corrections ended at the rounding of the residual, so the error is estimated from a few
  // samples.
  bool has_reached_rounding = false;
  int probe_iterations = 0; // of the solve with noise
};

template <class Scalar>
using KrylovReports = std::array<KrylovReport, LanesOf<Scalar>::count>;

} // namespace graft
