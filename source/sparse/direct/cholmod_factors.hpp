// Cholesky factors by CHOLMOD.
#pragma once

#include "sparse/direct/cholmod_session.hpp"

namespace graft::sparse {

template <class Index>
class CholmodFactors final : public LibraryFactors {
public:
  // The rows of the lower triangle are the columns of the upper one. METIS waits for factor, since
  // the caller may only want the cost.
  explicit CholmodFactors(CsrView<double> a) : a_(a), starts_(a.rows + 1), order_(a.rows) {
    rows_.reserve(a.starts[a.rows] / 2 + a.rows);
    for (std::size_t i = 0; i < a.rows; ++i) {
      const int *first = a.indices + a.starts[i], *last = a.indices + a.starts[i + 1];
      rows_.insert(rows_.end(), first, std::upper_bound(first, last, static_cast<int>(i)));
      starts_[i + 1] = static_cast<Index>(rows_.size());
    }
    if (const std::optional<Fill> band = narrow_band(a)) {
      std::iota(order_.begin(), order_.end(), 0);
      session_.common.postorder = 0;
      cost_ = cost_of(*band);
      return;
    }
    cholmod_sparse pattern = triangle(nullptr);
    for_index<Index>(cholmod_amd, cholmod_l_amd)(&pattern, nullptr, 0, order_.data(),
                                                 &session_.common);
    check();
    cost_ = cost_of(last_fill());
    FactorCost dissected = cost_of(after_dissection(last_fill()));
    dissected.seconds += dissection_seconds(a.rows, a.starts[a.rows]);
    tries_dissection_ = dissected.seconds < cost_.seconds;
    if (tries_dissection_)
      cost_ = dissected;
  }

  const char *name() const override { return "cholmod"; }
  FactorCost cost() const override { return cost_; }

  Pivots factor(const double *values) override {
    const CholmodCall call;
    if (session_.factor == nullptr)
      analyse();
    require_room_for(*this, a_.rows);
    std::vector<double> lower(rows_.size());
    for (std::size_t i = 0; i < a_.rows; ++i)
      std::copy_n(values + a_.starts[i], starts_[i + 1] - starts_[i], lower.data() + starts_[i]);
    cholmod_sparse matrix = triangle(lower.data());
    for_index<Index>(cholmod_factorize, cholmod_l_factorize)(&matrix, session_.factor,
                                                             &session_.common);
    check();
    const std::optional<double> pivot = first_bad_pivot(lower);
    if (!pivot)
      return Pivots::usable;
    // The rounding of the whole matrix gathers in a singular one's last pivot.
    double trace = 0;
    for (std::size_t i = 0; i < a_.rows; ++i)
      trace += lower[starts_[i + 1] - 1];
    return *pivot < -1e-13 * trace ? Pivots::negative : Pivots::zero;
  }

  void discard() override {
    if (cholmod_factor *l = session_.factor; l != nullptr)
      for_index<Index>(cholmod_change_factor, cholmod_l_change_factor)(
          CHOLMOD_PATTERN, l->is_super, l->is_super, 1, 1, l, &session_.common);
  }

  void solve(double *x) override {
    cholmod_dense right{};
    right.nrow = right.nzmax = right.d = a_.rows;
    right.ncol = 1;
    right.x = x;
    right.xtype = CHOLMOD_REAL;
    const CholmodCall call;
    for_index<Index>(cholmod_solve2, cholmod_l_solve2)(CHOLMOD_A, session_.factor, &right, nullptr,
                                                       &session_.solution, nullptr, &session_.work,
                                                       &session_.more_work, &session_.common);
    check();
    std::copy_n(static_cast<const double *>(session_.solution->x), a_.rows, x);
  }

private:
  Fill last_fill() const { return {session_.common.fl, session_.common.lnz}; }

  FactorCost cost_of(Fill fill) const {
    const auto rows = static_cast<double>(a_.rows), entries = static_cast<double>(rows_.size());
    const bool has_supernodes = fill.flops >= session_.common.supernodal_switch * fill.entries;
    return {fill.flops, (has_supernodes ? 12 : 16) * fill.entries + 40 * entries + 150 * rows,
            has_supernodes ? fill.flops / 3.3e10 + 1.3e-8 * fill.entries + 9e-7 * rows
                           : 4e-10 * fill.flops + 1e-8 * fill.entries + 2e-7 * rows};
  }

  cholmod_sparse triangle(double *values) {
    cholmod_sparse matrix{};
    matrix.nrow = matrix.ncol = a_.rows;
    matrix.nzmax = rows_.size();
    matrix.p = starts_.data();
    matrix.i = rows_.data();
    matrix.x = values;
    matrix.stype = matrix.sorted = matrix.packed = 1;
    matrix.itype = for_index<Index>(CHOLMOD_INT, CHOLMOD_LONG);
    matrix.xtype = values != nullptr ? CHOLMOD_REAL : CHOLMOD_PATTERN;
    return matrix;
  }

  // CHOLMOD keeps the best of the orderings that succeed, so METIS may be poor or missing.
  void analyse() {
    require_room_for(*this, a_.rows);
    std::optional<MetisCall> call;
    if (tries_dissection_)
      call.emplace();
    cholmod_common &common = session_.common;
    common.nmethods = tries_dissection_ ? 2 : 1;
    common.method[0].ordering = CHOLMOD_GIVEN;
    common.method[1].ordering = CHOLMOD_METIS;
    cholmod_sparse pattern = triangle(nullptr);
    session_.factor = for_index<Index>(cholmod_analyze_p, cholmod_l_analyze_p)(
        &pattern, order_.data(), nullptr, 0, &common);
    if (session_.factor == nullptr)
      throw_failure();
    cost_ = cost_of(last_fill());
  }

  std::optional<double> first_bad_pivot(const std::vector<double> &lower) const {
    const cholmod_factor &l = *session_.factor;
    const auto indices = [](const void *array) { return static_cast<const Index *>(array); };
    const auto *values = static_cast<const double *>(l.x);
    if (!l.is_super) { // L D L^T, which goes on past a negative pivot
      for (std::size_t j = 0; j < l.minor; ++j)
        if (const double pivot = values[indices(l.p)[j]]; !(pivot > 0))
          return pivot;
      return l.minor < l.n ? std::optional(0.0) : std::nullopt;
    }
    if (l.minor == l.n)
      return std::nullopt;
    // a_kk - sum of l_kj^2 over j < k. Each supernode is a dense block, by columns.
    const auto k = static_cast<Index>(l.minor);
    const Index *columns = indices(l.super);
    double pivot = lower[starts_[indices(l.Perm)[k] + 1] - 1];
    for (std::size_t s = 0; columns[s] < k; ++s) {
      const Index *first = indices(l.s) + indices(l.pi)[s],
                  *last = indices(l.s) + indices(l.pi)[s + 1],
                  *row = std::lower_bound(first, last, k);
      if (row != last && *row == k)
        for (Index j = 0; j < std::min(columns[s + 1], k) - columns[s]; ++j)
          pivot -= std::pow(values[indices(l.px)[s] + j * (last - first) + (row - first)], 2);
    }
    return pivot;
  }

  void check() const {
    if (session_.common.status < CHOLMOD_OK)
      throw_failure();
  }

  [[noreturn]] void throw_failure() const {
    const int status = session_.common.status;
    throw_library_failure("CHOLMOD", status == CHOLMOD_OUT_OF_MEMORY || status == CHOLMOD_TOO_LARGE,
                          status, cost_.bytes);
  }

  CsrView<double> a_;
  std::vector<Index> starts_, rows_, order_;
  CholmodSession<Index> session_;
  FactorCost cost_{};
  bool tries_dissection_ = false;
};

} // namespace graft::sparse
