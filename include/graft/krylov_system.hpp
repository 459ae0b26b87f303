// What the solvers of <graft/krylov.hpp> are given, and what they report.
#pragma once

#include <graft/lanes.hpp>
#include <graft/status.h>

#include <array>
#include <cstddef>
#include <functional>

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
};

struct KrylovLimits {
  double tolerance = 1e-8; // on |b - A x| / |b|
  int max_iterations = 10000;
};

struct KrylovReport {
  graft_status status;
  int iterations;
  double residual; // |b - A x| / |b|, computed from the x that is returned
};

template <class Scalar>
using KrylovReports = std::array<KrylovReport, LanesOf<Scalar>::count>;

} // namespace graft
