// The matrix of a sparse solver, with the dense solver, the operators and the Krylov solvers of the
// C API for its attempts.
#pragma once

#include "api/sparse/krylov_solver.hpp"
#include "api/sparse/sparse_options.hpp"
#include "sparse/matrix/fronts.hpp"
#include "sparse/solve/attempts.hpp"

namespace graft {

// The matrix goes to the device and the ranks at the first attempt that needs it there.
class PlacedBackend final : public sparse::Backend {
public:
  // a is the root's, with blocks of 1. All ranks have the same settings, which must outlive it.
  PlacedBackend(Bsr<double> a, std::function<ValueOrder(const Bsr<double> &)> find_order,
                const graft_sparse_options &options)
      : a_(std::make_shared<Bsr<double>>(std::move(a))), find_order_(std::move(find_order)),
        options_(options) {}

  size_t rows() const { return a_->rows; }

  // All ranks call these together. The first loads the schedule too.
  void place();
  // The root's values, in the caller's order. Throws, and keeps the old ones, if one is not finite.
  void take_values(const double *values, Where where);

  const Bsr<double> &matrix() override;
  void solve_dense(const System &system) override;
  double iteration_speed() const override;
  void set_up(const sparse::Attempt &attempt) override;
  KrylovReport iterate(ConstMatrix b, Matrix x, KrylovLimits limits) override;

private:
  bool is_whole() const;
  void set_up_whole_multigrid(graft_krylov_method method);
  NearNull own_near_null() const;
  void store_values(const double *values);
  KrylovReport iterate_own(ConstMatrix b, Matrix x);
  KrylovReport iterate_all(ConstMatrix b, Matrix x);
  void renumber_for_ranks();
  KrylovReport iterate_renumbered(ConstMatrix b, Matrix x);
  void forget_set_up();

  std::shared_ptr<Bsr<double>> a_;
  std::function<ValueOrder(const Bsr<double> &)> find_order_; // until new values need it
  ValueOrder order_;
  const graft_sparse_options &options_;
  OperatorHandle placed_;
  std::vector<size_t> rows_; // of each rank
  std::unique_ptr<graft_krylov> krylov_;
  std::optional<sparse::Attempt> prepared_; // the one that krylov_ serves
  // In one process, multigrid reads a_ in place or holds the GPU's only copy, and takes new values.
  SharedOperator<double> multigrid_;
  std::unique_ptr<Renumbered> renumbered_; // which it reads instead, if a_ is badly ordered
  bool is_placed_renumbered_ = false;
  bool is_host_behind_ = false; // if it has taken them from the GPU's memory
  int fresh_iterations_ = 0;    // of the first solve after its aggregates were chosen
  bool have_aggregates_aged_ = false;
};

} // namespace graft
