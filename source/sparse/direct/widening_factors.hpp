// Factors with indices of 32 bits while those suffice, and of 64 bits from then on.
#pragma once

#include "sparse/direct/suitesparse.hpp"

#include <functional>

namespace graft::sparse {

// Indices of 32 bits save a tenth of the time, but limit UMFPACK to 2 GB. Factors that outgrow them
// take so long that a second ordering does not count.
class WideningFactors final : public LibraryFactors {
public:
  using Planner = std::function<std::unique_ptr<LibraryFactors>(bool is_wide)>;

  WideningFactors(CsrView<double> a, Planner planner)
      : rows_(a.rows), planner_(std::move(planner)) {
    if (a.starts[a.rows] + a.rows < 1 << 26)
      plan_ = planner_(false);
    else
      widen();
  }

  const char *name() const override { return plan_->name(); }
  FactorCost cost() const override { return plan_->cost(); }
  void discard() override { plan_->discard(); }
  void solve(double *x) override { plan_->solve(x); }

  Pivots factor(const double *values) override {
    require_room_for(*this, rows_);
    if (!is_wide_ && cost().bytes < 1e9) {
      try {
        return plan_->factor(values);
      } catch (const Error &error) {
        if (error.status() != GRAFT_NO_MEMORY)
          throw;
      }
    }
    if (!is_wide_)
      widen();
    return plan_->factor(values);
  }

private:
  void widen() {
    plan_ = planner_(true);
    is_wide_ = true;
  }

  std::size_t rows_;
  Planner planner_;
  std::unique_ptr<LibraryFactors> plan_;
  bool is_wide_ = false;
};

} // namespace graft::sparse
