// LU by KLU, which has no dense kernels and so suits factors with little fill.
#pragma once

#include "sparse/direct/suitesparse.hpp"

namespace graft::sparse {

template <class Index>
class KluFactors final : public LibraryFactors {
public:
  KluFactors(ByColumns<Index> a, bool seeks_blocks)
      : a_(std::move(a)), common_(settings(seeks_blocks)) {
    symbolic_ = for_index<Index>(klu_analyze, klu_l_analyze)(a_.size, a_.starts.data(),
                                                             a_.rows.data(), &common_);
    if (symbolic_ == nullptr)
      throw_failure(0);
    fill_ = {symbolic_->est_flops,
             symbolic_->lnz + symbolic_->unz + static_cast<double>(symbolic_->nzoff)};
  }

  // Keeps the given order, which has that fill.
  KluFactors(ByColumns<Index> a, Fill fill)
      : a_(std::move(a)), common_(settings(false)), fill_(fill) {
    common_.initmem = 1;
    symbolic_ = for_index<Index>(klu_analyze_given, klu_l_analyze_given)(
        a_.size, a_.starts.data(), a_.rows.data(), nullptr, nullptr, &common_);
    if (symbolic_ == nullptr)
      throw_failure(0);
  }

  ~KluFactors() override {
    for_index<Index>(klu_free_numeric, klu_l_free_numeric)(&numeric_, &common_);
    for_index<Index>(klu_free_symbolic, klu_l_free_symbolic)(&symbolic_, &common_);
  }

  KluFactors(const KluFactors &) = delete;
  KluFactors &operator=(const KluFactors &) = delete;

  const char *name() const override { return "klu"; }

  Fill fill() const { return fill_; }

  FactorCost cost() const override {
    const auto [flops, entries] = fill();
    const auto rows = static_cast<double>(symbolic_->n);
    return {flops, 20 * entries + 150 * rows, 5.5e-10 * flops + 1e-8 * entries + 1e-7 * rows};
  }

  // The order of both rows and columns, if they share one and nearly all lie in one block.
  std::vector<Index> symmetric_order() const {
    const Index n = symbolic_->n, *rows = symbolic_->P;
    if (symbolic_->maxblock < n - n / 10 || !std::equal(rows, rows + n, symbolic_->Q))
      return {};
    return {rows, rows + n};
  }

  // Another solver may take it, after which this one cannot factor.
  ByColumns<Index> &matrix() { return a_; }

  Pivots factor(const double *values) override {
    require_room_for(*this, a_.size);
    discard();
    std::vector<double> arranged = a_.arrange(values);
    numeric_ = for_index<Index>(klu_factor, klu_l_factor)(a_.starts.data(), a_.rows.data(),
                                                          arranged.data(), symbolic_, &common_);
    if (common_.status < KLU_OK)
      throw_failure(cost().bytes);
    return common_.status == KLU_OK ? Pivots::usable : Pivots::zero;
  }

  void discard() override {
    for_index<Index>(klu_free_numeric, klu_l_free_numeric)(&numeric_, &common_);
  }

  void solve(double *x) override {
    for_index<Index>(klu_solve, klu_l_solve)(symbolic_, numeric_, a_.size, 1, x, &common_);
  }

private:
  using Common = std::conditional_t<std::is_same_v<Index, int>, klu_common, klu_l_common>;

  static Common settings(bool seeks_blocks) {
    Common common{};
    for_index<Index>(klu_defaults, klu_l_defaults)(&common);
    common.btf = seeks_blocks;
    common.scale = 1; // by the rows' sums, so that a dense row is seldom a pivot
    return common;
  }

  [[noreturn]] void throw_failure(double bytes) const {
    throw_library_failure("KLU", common_.status != KLU_INVALID, common_.status, bytes);
  }

  ByColumns<Index> a_;
  Common common_;
  Fill fill_{};
  std::conditional_t<std::is_same_v<Index, int>, klu_symbolic, klu_l_symbolic> *symbolic_ = nullptr;
  std::conditional_t<std::is_same_v<Index, int>, klu_numeric, klu_l_numeric> *numeric_ = nullptr;
};

} // namespace graft::sparse
