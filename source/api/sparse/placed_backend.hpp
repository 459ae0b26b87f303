// The dense solver, the operators and the Krylov solvers of the C API, for a sparse solve's
// attempts.
#pragma once

#include "api/sparse/sparse_options.hpp"
#include "sparse/solve/attempts.hpp"

#include <graft/krylov.h>
#include <graft/operator.hpp>

namespace graft {

// The matrix goes to the device and the ranks at the first attempt that needs it there.
class PlacedBackend final : public sparse::Backend {
public:
  // Both must outlive it. a is the root's, and all ranks have the same options.
  PlacedBackend(const Csr<double> &a, const graft_sparse_options &options)
      : a_(a), options_(options) {}

  // All ranks call this together. It loads the schedule too.
  void place();

  void solve_dense(const System &system) override;
  void set_up(const sparse::Attempt &attempt) override;
  KrylovReport iterate(std::vector<double> &b, KrylovLimits limits) override;

private:
  const Csr<double> &a_;
  const graft_sparse_options &options_;
  OperatorHandle placed_;
  std::vector<size_t> rows_; // of each rank
  std::unique_ptr<graft_krylov, void (*)(graft_krylov *)> krylov_{nullptr, graft_krylov_free};
  std::optional<sparse::Attempt> prepared_; // the one that krylov_ serves
};

} // namespace graft
