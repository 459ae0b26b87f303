// gsl_linalg_LU_decomp: P A = L U, with L below the diagonal and U on and above it.
//
// The factors must go home, where a solve needs only its solution. To hide that, a GPU takes a
// large A in four panels of columns. It factors the first while the others arrive, and sends each
// panel's finished rows while it factors the next.
#pragma once

#include "gsl/call.hpp"
#include "gsl/operand_transfer.hpp"
#include "gsl/rounding_checks.hpp"

namespace graft::gsl {

template <class Exec, class Copier>
class PanelLu {
public:
  PanelLu(Exec &exec, OperandTransfer<Exec, Copier> &transfer, ServerBuffers<Exec> &work,
          const Call &call)
      : exec_(exec), transfer_(transfer), work_(work), call_(call), n_(call.c.rows),
        widest_(transfer.is_worth_overlapping(n_) ? (n_ + 511) / 512 * 128 : n_),
        a_(transfer.stand_in(call.a, work.a)), lu_(transfer.stand_in(call.c, work.c)),
        columns_(transfer.scratch(work.scratch, n_, n_)), order_(consecutive(n_)) {}

  // Returns false, with the program's matrix as it was, unless all pivots are sound.
  bool run() {
    transfer_.copy(columns_of(call_.a, 0, widest_), columns_of(a_, 0, widest_));
    if (widest_ < n_)
      transfer_.start_copy(columns_of(call_.a, widest_, n_), columns_of(a_, widest_, n_));
    for (size_t first = 0; first < n_; first += widest_) {
      const size_t last = std::min(first + widest_, n_);
      if (!factor_panel(first, last)) {
        if (transfer_.has_written())
          transfer_.copy(a_, call_.c);
        return false;
      }
      send_rows(first, last);
    }
    std::copy(order_.begin(), order_.end(), call_.permutation.data);
    *call_.sign = sign_;
    return true;
  }

private:
  template <class T>
  static MatrixView<T> columns_of(MatrixView<T> m, size_t first, size_t last) {
    return m.block(0, first, m.rows, last - first);
  }

  bool take_columns(size_t first, size_t last) {
    const Matrix taken = columns_.block(first, 0, last - first, n_);
    transpose(exec_, columns_of(a_, first, last), taken);
    return is_finite(exec_, taken, StoredPart{}, work_.flags.reserve(n_));
  }

  bool factor_panel(size_t first, size_t last) {
    int *pivots = work_.pivots.reserve(widest_);
    if ((first == 0 && !take_columns(0, last)) ||
        factor_lu(exec_, columns_.block(first, first, last - first, n_ - first), pivots) != 0)
      return false;
    const std::vector<size_t> moves = note_exchanges(pivots, first, last);
    if (first == 0 && order_[0] != first_pivot(call_.a))
      return false;
    if (first == 0 && last < n_) {
      transfer_.wait();
      if (!take_columns(last, n_))
        return false;
    }
    if (widest_ < n_) // the rows of lu_ that are still to come are free
      eliminate_panel(exec_, columns_, first, last - first, load(exec_, work_.order, moves),
                      lu_.row(first));
    return last < n_ ||
           are_pivots_sound(exec_, transfer_, work_, columns_, [&](Matrix z, Matrix spare) {
             multiply_and_solve(exec_, a_, columns_, load(exec_, work_.order, order_), z,
                                spare.data);
           });
  }

  // LAPACK lists exchanges, from 1. Returns where each of the rows from first on has come from.
  std::vector<size_t> note_exchanges(const int *pivots, size_t first, size_t last) {
    std::vector<int> partners(last - first);
    exec_.copy(as_row(pivots, partners.size()), as_row(partners.data(), partners.size()));
    exec_.synchronize();
    std::vector<size_t> moves = consecutive(n_ - first);
    for (size_t k = 0; k < partners.size(); ++k)
      if (const size_t other = partners[k] - 1; other != k) {
        std::swap(moves[k], moves[other]);
        std::swap(order_[first + k], order_[first + other]);
        sign_ = -sign_;
      }
    return moves;
  }

  void send_rows(size_t first, size_t last) {
    const Matrix rows = lu_.block(first, 0, last - first, n_),
                 home = call_.c.block(first, 0, last - first, n_);
    transfer_.complete([&] { transpose(exec_, columns_of(columns_, first, last), rows); });
    if (last < n_)
      transfer_.start_copy(rows, home);
    else
      transfer_.copy(rows, home);
  }

  Exec &exec_;
  OperandTransfer<Exec, Copier> &transfer_;
  ServerBuffers<Exec> &work_;
  const Call &call_;
  size_t n_, widest_;
  Matrix a_, lu_, columns_; // the input; the result; and the transpose, which LAPACK factors
  std::vector<size_t> order_;
  int sign_ = 1;
};

} // namespace graft::gsl
