// LU by KLU, which has no dense kernels and so suits factors with little fill.
#pragma once

#include "sparse/direct/suitesparse.hpp"

namespace graft::sparse {

class KluFactors final : public LibraryFactors {
public:
  KluFactors(ByColumns a, bool seeks_blocks) : a_(std::move(a)) {
    klu_l_defaults(&common_);
    common_.btf = seeks_blocks;
    symbolic_ = klu_l_analyze(a_.size, a_.starts.data(), a_.rows.data(), &common_);
    if (symbolic_ == nullptr)
      throw_failure(0);
  }

  ~KluFactors() override {
    klu_l_free_numeric(&numeric_, &common_);
    klu_l_free_symbolic(&symbolic_, &common_);
  }

  KluFactors(const KluFactors &) = delete;
  KluFactors &operator=(const KluFactors &) = delete;

  const char *name() const override { return "klu"; }

  Fill fill() const {
    return {symbolic_->est_flops,
            symbolic_->lnz + symbolic_->unz + static_cast<double>(symbolic_->nzoff)};
  }

  FactorCost cost() const override {
    const auto [flops, entries] = fill();
    const auto rows = static_cast<double>(symbolic_->n);
    return {flops, 20 * entries + 150 * rows, 5.5e-10 * flops + 1e-8 * entries + 1e-7 * rows};
  }

  // The order of both rows and columns, if they share one and nearly all lie in one block.
  std::vector<LibraryIndex> symmetric_order() const {
    const LibraryIndex n = symbolic_->n, *rows = symbolic_->P;
    if (symbolic_->maxblock < n - n / 10 || !std::equal(rows, rows + n, symbolic_->Q))
      return {};
    return {rows, rows + n};
  }

  // For another solver, after which this one cannot factor.
  ByColumns release_matrix() { return std::move(a_); }

  Pivots factor(const double *values) override {
    require_room_for(*this, a_.size);
    discard();
    std::vector<double> arranged = a_.arrange(values);
    numeric_ = klu_l_factor(a_.starts.data(), a_.rows.data(), arranged.data(), symbolic_, &common_);
    if (common_.status < KLU_OK)
      throw_failure(cost().bytes);
    return common_.status == KLU_OK ? Pivots::usable : Pivots::zero;
  }

  void discard() override { klu_l_free_numeric(&numeric_, &common_); }

  void solve(double *x) override { klu_l_solve(symbolic_, numeric_, a_.size, 1, x, &common_); }

private:
  [[noreturn]] void throw_failure(double bytes) const {
    throw_library_failure("KLU", common_.status != KLU_INVALID, common_.status, bytes);
  }

  ByColumns a_;
  klu_l_common common_{};
  klu_l_symbolic *symbolic_ = nullptr;
  klu_l_numeric *numeric_ = nullptr;
};

} // namespace graft::sparse
