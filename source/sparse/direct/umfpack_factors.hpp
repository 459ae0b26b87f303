// LU by UMFPACK, whose frontal matrices go through BLAS.
#pragma once

#include "sparse/direct/suitesparse.hpp"

namespace graft::sparse {

template <class Index>
class UmfpackFactors final : public LibraryFactors {
public:
  // Given an order, it prefers pivots on the diagonal; otherwise it orders the columns by COLAMD.
  // UMFPACK's own estimate of the fill is a bound, often a hundred times too large.
  UmfpackFactors(ByColumns<Index> a, FactorMethod method, Fill fill, std::vector<Index> order)
      : a_(std::move(a)), order_(std::move(order)), fill_(fill), cost_(cost_of(a_.size, fill)) {
    for_index<Index>(umfpack_di_defaults, umfpack_dl_defaults)(control_.data());
    control_[UMFPACK_IRSTEP] = 0;
    control_[UMFPACK_STRATEGY] =
        order_.empty() ? UMFPACK_STRATEGY_UNSYMMETRIC : UMFPACK_STRATEGY_SYMMETRIC;
    if (method != FactorMethod::sparse_lu) {
      control_[UMFPACK_PIVOT_TOLERANCE] = method == FactorMethod::strict_lu ? 0.5 : 1;
      control_[UMFPACK_SYM_PIVOT_TOLERANCE] = 0.1;
    }
    if (method == FactorMethod::strict_unscaled_lu)
      control_[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    FactorCost dissected = cost_of(a_.size, after_dissection(fill));
    dissected.seconds += dissection_seconds(a_.size, a_.starts.back());
    if (!order_.empty() && dissected.seconds < cost_.seconds) {
      control_[UMFPACK_ORDERING] = UMFPACK_ORDERING_METIS;
      cost_ = dissected;
    }
  }

  static FactorCost cost_of(std::size_t size, Fill fill) {
    const auto rows = static_cast<double>(size);
    return {fill.flops, 14 * fill.entries + 400 * rows,
            fill.flops / 2e10 + 1.4e-8 * fill.entries + 1.2e-6 * rows + 2e-5};
  }

  const char *name() const override { return "umfpack"; }
  FactorCost cost() const override { return cost_; }

  Pivots factor(const double *values) override {
    require_room_for(*this, a_.size);
    discard();
    const std::vector<double> arranged = a_.arrange(values);
    const BlasCall call;
    if (!symbolic_)
      analyse(arranged.data());
    require_room_for(*this, a_.size);
    // Its first allocation, in units of two indices, would otherwise follow its bound.
    control_[UMFPACK_ALLOC_INIT] = -cost_.bytes / (2 * sizeof(Index));
    void *made = nullptr;
    const Index status = for_index<Index>(umfpack_di_numeric, umfpack_dl_numeric)(
        a_.starts.data(), a_.rows.data(), arranged.data(), symbolic_.get(), &made, control_.data(),
        nullptr);
    numeric_.reset(made);
    check(status);
    return status == UMFPACK_WARNING_singular_matrix ? Pivots::zero : Pivots::usable;
  }

  void discard() override { numeric_.reset(); }

  void solve(double *x) override {
    right_.assign(x, x + a_.size);
    work_.resize(a_.size);
    index_work_.resize(a_.size);
    check(for_index<Index>(umfpack_di_wsolve, umfpack_dl_wsolve)(
        a_.is_transposed ? UMFPACK_At : UMFPACK_A, nullptr, nullptr, nullptr, x, right_.data(),
        numeric_.get(), control_.data(), nullptr, index_work_.data(), work_.data()));
  }

private:
  struct FreeSymbolic {
    void operator()(void *symbolic) const {
      for_index<Index>(umfpack_di_free_symbolic, umfpack_dl_free_symbolic)(&symbolic);
    }
  };
  struct FreeNumeric {
    void operator()(void *numeric) const {
      for_index<Index>(umfpack_di_free_numeric, umfpack_dl_free_numeric)(&numeric);
    }
  };

  void analyse(const double *values) {
    std::array<double, UMFPACK_INFO> info{};
    const auto run = [&](const Index *order) {
      void *made = nullptr;
      const Index status = for_index<Index>(umfpack_di_qsymbolic, umfpack_dl_qsymbolic)(
          a_.size, a_.size, a_.starts.data(), a_.rows.data(), values, order, &made, control_.data(),
          info.data());
      symbolic_.reset(made);
      return status;
    };
    std::optional<MetisCall> call;
    if (control_[UMFPACK_ORDERING] == UMFPACK_ORDERING_METIS)
      call.emplace();
    // METIS may be missing.
    if (call && run(nullptr) == UMFPACK_OK)
      fill_ = {info[UMFPACK_SYMMETRIC_FLOPS], info[UMFPACK_SYMMETRIC_LUNZ]};
    else
      check(run(order_.empty() ? nullptr : order_.data()));
    cost_ = cost_of(a_.size, fill_);
  }

  void check(Index status) const {
    if (status < UMFPACK_OK)
      throw_library_failure("UMFPACK", status == UMFPACK_ERROR_out_of_memory, status, cost_.bytes);
  }

  ByColumns<Index> a_;
  std::vector<Index> order_, index_work_;
  Fill fill_;
  FactorCost cost_;
  std::array<double, UMFPACK_CONTROL> control_{};
  std::unique_ptr<void, FreeSymbolic> symbolic_;
  std::unique_ptr<void, FreeNumeric> numeric_;
  std::vector<double> right_, work_;
};

} // namespace graft::sparse
