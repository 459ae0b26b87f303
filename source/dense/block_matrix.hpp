// A matrix in an executor's memory with its independent blocks on the diagonal, and the vendor's
// factorisation of each.
#pragma once

#include "core/arrays.hpp"
#include "dense/singularity.hpp"
#include "dense/structure.hpp"

#include <graft/linalg.hpp>

namespace graft {

// The sum of term(i, j) over a square. scratch has room for a column.
template <class Exec, class Term>
double sum_over_square(Exec &exec, size_t n, double *scratch, Term term) {
  exec.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t i) {
    const double sum = team.sum(static_cast<int>(n), [&](int j) { return term(i, j); });
    if (team.is_leader())
      scratch[i] = sum;
  });
  return exec.reduce(n, 0.0, Plus{}, [=] GRAFT_HOST_DEVICE(size_t i) { return scratch[i]; });
}

template <class Exec>
class BlockMatrix {
public:
  const Blocks &blocks() const { return blocks_; }
  size_t size() const { return matrix_.rows; }
  // Outside its blocks, this holds anything.
  ConstMatrix matrix() const { return matrix_; }
  Matrix factors() const { return factors_; }
  const int *pivots(size_t block) const {
    return is_in_order_[block] ? nullptr : pivots_.data() + blocks_[block].first;
  }
  // Blocks::row, then Blocks::column, in the executor's memory. Only for several blocks.
  const size_t *orders() const { return orders_.data(); }

  template <class T>
  MatrixView<T> block_of(MatrixView<T> whole, size_t block) const {
    const auto [first, size] = blocks_[block];
    return whole.block(first, first, size, size);
  }

  // Refuses entries that are not finite. Unless it keeps a copy, a must stay as it is.
  void assign(Exec &exec, ConstMatrix a, const Blocks &blocks, bool keeps_copy) {
    const size_t n = a.rows;
    blocks_ = blocks;
    size_ =
        sum_over_square(exec, n, scratch_.reserve(n),
                        [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return std::fabs(a(i, j)); });
    if (!std::isfinite(size_))
      require_finite(exec, "a", load(exec, factor_storage_, a));

    if (blocks.count() > 1)
      gather(exec, a);
    else
      matrix_ = keeps_copy ? load(exec, copy_, a) : a;
    factors_ = factor_storage_.matrix(n, padded_stride(n)).block(0, 0, n, n);
    pivots_.reserve(n);
    is_in_order_.assign(blocks.count(), false);
  }

  // The symmetric matrix with the lower triangle of a.
  void assign_symmetric(Exec &exec, ConstMatrix a) {
    const Matrix full = copy_.matrix(a.rows, a.rows);
    exec.for_each(a.rows, a.rows,
                  [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { full(i, j) = j <= i ? a(i, j) : 0; });
    require_finite(exec, "a", full);
    exec.for_each(a.rows, a.rows, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      full(i, j) = j <= i ? a(i, j) : a(j, i);
    });
    assign(exec, full, Blocks(a.rows), false);
  }

  void factor_symmetric(Exec &exec) {
    exec.copy(matrix_, factors_);
    if (const int order = cholesky(exec, factors_); order != 0)
      throw Error(GRAFT_NOT_POSITIVE_DEFINITE,
                  "a is not positive definite: its leading minor of order ", order,
                  " is not positive");
  }

  // Factoring the row-major buffer as it lies, which is A^T, would save the transpose but pivots
  // along rows, and can lose every digit on a rate matrix.
  void factor(Exec &exec) {
    for (size_t block = 0; block < blocks_.count(); ++block) {
      transpose(exec, block_of(matrix_, block), block_of(factors_, block));
      if (const size_t k = factor_block(exec, block); k < size())
        throw singular("column", blocks_.column(k));
    }
  }

  // I - Q with Q >= 0 has an inverse without negative entries just if all its pivots, taken in
  // order, are positive. Only the diagonal then meets cancellation, so the small entries of the
  // inverse keep their signs and their relative accuracy.
  void factor_transpose(Exec &exec) {
    for (size_t block = 0; block < blocks_.count(); ++block) {
      const ConstMatrix a = block_of(matrix_, block);
      const Matrix lu = block_of(factors_, block);
      const double other_signs =
          sum_over_square(exec, a.rows, scratch_.data(), [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
            return (a(i, j) > 0) == (i == j) ? 0.0 : 1.0;
          });
      if (other_signs == 0) {
        exec.copy(a, lu);
        is_in_order_[block] = factor_lu(exec, lu, nullptr) == 0 &&
                              exec.reduce(a.rows, 1, Least{}, [=] GRAFT_HOST_DEVICE(size_t k) {
                                return lu(k, k) > 0 ? 1 : 0;
                              }) == 1;
      }
      if (!is_in_order_[block])
        exec.copy(a, lu);
      if (const size_t k = factor_block(exec, block); k < size())
        throw singular("row", blocks_.row(k));
    }
  }

  void gather(Exec &exec, ConstMatrix a) {
    const size_t n = a.rows;
    std::vector<size_t> orders(2 * n);
    for (size_t i = 0; i < n; ++i) {
      orders[i] = blocks_.row(i);
      orders[n + i] = blocks_.column(i);
    }
    load(exec, orders_, orders);
    exec.synchronize();
    const Matrix gathered = copy_.matrix(n, n);
    for (size_t block = 0; block < blocks_.count(); ++block) {
      const Matrix to = block_of(gathered, block);
      const size_t *rows = orders_.data() + blocks_[block].first;
      exec.for_each(to.rows, to.rows, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
        to(i, j) = a(rows[i], rows[n + j]);
      });
    }
    matrix_ = gathered;
  }

private:
  static Error singular(const char *line, size_t index) {
    return Error(GRAFT_SINGULAR, "the matrix is singular: no pivot for ", line, ' ', index);
  }

  // Returns the step that has no pivot, or size().
  size_t factor_block(Exec &exec, size_t block) {
    const size_t first = blocks_[block].first;
    const Matrix lu = block_of(factors_, block);
    if (!is_in_order_[block])
      if (const int zero = factor_lu(exec, lu, pivots_.data() + first); zero != 0)
        return first + zero - 1;
    const size_t doubtful = find_doubtful_pivot(exec, lu, size_, scratch_.data());
    if (doubtful == lu.rows)
      return size();
    Buffer<Exec> work;
    return is_exactly_singular(exec, block_of(matrix_, block), work.matrix(lu.rows, lu.rows))
               ? first + doubtful
               : size();
  }

  Blocks blocks_;
  ConstMatrix matrix_;
  Matrix factors_;
  double size_ = 0; // the sum of the magnitudes
  std::vector<bool> is_in_order_;
  Buffer<Exec> copy_, factor_storage_, scratch_;
  Buffer<Exec, int> pivots_;
  Buffer<Exec, size_t> orders_;
};

inline Error overflow() {
  return Error(GRAFT_SINGULAR, "the matrix is singular to working precision: the result overflows");
}

} // namespace graft
