// A matrix in an executor's memory with its independent blocks on the diagonal, and the vendor's
// factorisation of each.
#pragma once

#include "dense/accuracy/range.hpp"
#include "dense/accuracy/refiner.hpp"
#include "dense/accuracy/singularity.hpp"
#include "dense/accuracy/zero_sums.hpp"
#include "dense/lines.hpp"

#include <graft/linalg.hpp>

#include <algorithm>
#include <optional>

namespace graft {

template <class Exec>
class BlockMatrix {
public:
  const Blocks &blocks() const { return blocks_; }
  size_t size() const { return matrix_.rows; }
  // A, with each row times 2 to its exponent, if there are any. Outside its blocks, it holds
  // anything. All that follows is about this matrix.
  ConstMatrix matrix() const { return matrix_; }
  const std::vector<int> &row_exponents() const { return row_exponents_; }
  // Of each block, L and U transposed, or Cholesky's L.
  Matrix factors() const { return factors_; }
  // Why there are none.
  const std::optional<Error> &failure() const { return failure_; }
  // The row of A that is row i of the factors.
  size_t source_row(size_t i) const { return source_rows_[i]; }
  // What A's rows and columns were multiplied by before they were factored, if anything.
  const std::vector<double> &row_scales() const { return row_scales_; }
  const std::vector<double> &column_scales() const { return column_scales_; }
  // Of all exchanges of rows and columns.
  int sign() const { return sign_; }
  // The sums of the magnitudes in A's rows.
  const std::vector<double> &row_sizes() const { return row_sizes_; }
  // A p, for p_i = probe_entry(i)
  const std::vector<double> &probed() const { return probed_; }
  // After factor_transpose. Null for a block without exchanges.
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
  void assign(Exec &exec, ConstMatrix a, const Blocks &blocks, bool keeps_copy,
              bool is_symmetric = false) {
    const size_t n = a.rows;
    blocks_ = blocks;
    measure_rows(exec, a);
    if (!std::isfinite(largest_in(row_sizes_.data(), n))) {
      const Matrix given = load(exec, factor_storage_, a);
      if (is_symmetric)
        clear_upper_triangle(exec, given);
      require_finite(exec, "a", given);
    }
    row_exponents_ = graft::row_exponents(row_sizes_);
    if (!row_exponents_.empty()) {
      scale_lines(exec, a, row_exponents_, Lines::rows, scaled_.matrix(n, n));
      measure_rows(exec, a = scaled_.matrix(n, n));
      keeps_copy = false;
    }

    if (blocks.count() > 1)
      gather(exec, a);
    else
      matrix_ = keeps_copy ? load(exec, copy_, a) : a;
    factors_ = factor_storage_.matrix(n, padded_stride(n)).block(0, 0, n, n);
    pivots_.reserve(n);
  }

  // Of the symmetric matrix with the lower triangle of a.
  void assign_and_factor_symmetric(Exec &exec, ConstMatrix a) {
    const size_t n = a.rows;
    const Matrix full = copy_.matrix(n, n);
    copy_lower(exec, a, full);
    mirror_lower(exec, a, full);
    assign(exec, full, Blocks(n), false, true);
    source_rows_ = consecutive(n);
    // Scaled rows alone would spoil the symmetry, so D A D is factored in their place.
    if (const std::vector<int> exponents = symmetric_exponents(diagonal_of(exec, full));
        exponents.empty() && row_exponents_.empty())
      copy_lower(exec, full, factors_);
    else
      balance_symmetric(exec, full, exponents);
    if (const int order = factor_cholesky(exec, factors_); order != 0)
      throw Error(GRAFT_NOT_POSITIVE_DEFINITE,
                  "a is not positive definite: its leading minor of order ", order,
                  " is not positive");
  }

  // Factoring the row-major buffer as it lies, which is A^T, would save the transpose but pivots
  // along rows, and can lose every digit on a rate matrix. Rows are first divided by their weights,
  // if any, so that the rounding noise in a large one cannot outbid a true pivot in a small one.
  // The columns are then evened out too, which changes no pivot but keeps its reciprocal finite.
  // Returns false if a column has no pivot.
  bool factor(Exec &exec, const std::vector<double> &weights) {
    failure_.reset();
    row_scales_.resize(weights.size());
    column_scales_.resize(weights.size());
    std::transform(weights.begin(), weights.end(), row_scales_.begin(), balancing_scale);
    for (size_t block = 0; block < blocks_.count(); ++block) {
      const Matrix lu = block_of(factors_, block);
      transpose(exec, block_of(matrix_, block), lu);
      if (!weights.empty())
        balance(exec, block);
      if (const size_t step = factor_block(exec, block); step < size()) {
        failure_ = singular(" to working precision", "column", blocks_.column(step));
        return false;
      }
    }
    compose_exchanges(exec);
    return true;
  }

  // I - Q with Q >= 0 has an inverse without negative entries just if all its pivots, taken in
  // order, are positive. Only the diagonal then meets cancellation, so the small entries of the
  // inverse keep their signs and their relative accuracy.
  void factor_transpose(Exec &exec) {
    failure_.reset();
    is_in_order_.assign(blocks_.count(), false);
    for (size_t block = 0; block < blocks_.count() && !failure_; ++block) {
      const ConstMatrix a = block_of(matrix_, block);
      const Matrix lu = block_of(factors_, block);
      double *other_signs = scratch_.data();
      const auto holds_for_rows = [&](auto test) {
        return exec.reduce(a.rows, 1, Least{}, test) == 1;
      };
      sum_square_rows(exec, a.rows, other_signs, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
        return (i == j ? a(i, j) <= 0 : a(i, j) > 0) ? 1.0 : 0.0;
      });
      if (holds_for_rows([=] GRAFT_HOST_DEVICE(size_t i) { return other_signs[i] == 0 ? 1 : 0; })) {
        exec.copy(a, lu);
        is_in_order_[block] =
            factor_lu(exec, lu, nullptr) == 0 &&
            holds_for_rows([=] GRAFT_HOST_DEVICE(size_t k) { return lu(k, k) > 0 ? 1 : 0; });
      }
      if (is_in_order_[block])
        continue;
      exec.copy(a, lu);
      if (const size_t step = factor_block(exec, block); step < size())
        failure_ = singular(" to working precision", "row", blocks_.row(step));
    }
  }

  // In exact arithmetic.
  std::optional<Error> find_singularity(Exec &exec) const {
    Buffer<Exec> work;
    for (size_t block = 0; block < blocks_.count(); ++block) {
      const auto [first, n] = blocks_[block];
      if (const size_t j = find_dependent_column(exec, block_of(matrix_, block), work.matrix(n, n));
          j < n)
        return singular("", "column", blocks_.column(first + j));
    }
    return {};
  }

  void require_regular(Exec &exec) const {
    if (const std::optional<Error> singularity = find_singularity(exec))
      throw Error(*singularity);
  }

  bool has_zero_sums(Exec &exec) const {
    for (size_t block = 0; block < blocks_.count(); ++block)
      if (graft::has_zero_sums(exec, block_of(matrix_, block)))
        return true;
    return false;
  }

  // A as it was given, on the host.
  Matrix original(Exec &exec, Buffer<Cpu> &storage) const {
    Cpu cpu;
    const Matrix a = storage.matrix(size(), size());
    fill(cpu, a, 0.0);
    for (size_t block = 0; block < blocks_.count(); ++block) {
      const std::vector<double> entries = to_host(exec, block_of(matrix_, block));
      const std::vector<size_t> columns = blocks_.columns_of(block);
      const double *entry = entries.data();
      for (const size_t i : blocks_.rows_of(block))
        for (const size_t j : columns)
          a(i, j) = row_exponents_.empty() ? *entry++ : std::ldexp(*entry++, -row_exponents_[i]);
    }
    return a;
  }

  // Those that bring the rows of A, as it was given, near 1.
  std::vector<int> balancing_exponents() const {
    std::vector<int> exponents = row_exponents_;
    exponents.resize(size());
    for (size_t i = 0; i < size(); ++i)
      exponents[i] += std::ilogb(balancing_scale(row_sizes_[i]));
    return exponents;
  }

  // These four are public for the sake of nvcc's lambdas.

  void measure_rows(Exec &exec, ConstMatrix a) {
    const size_t n = a.rows;
    const Matrix sums = scratch_.matrix(3, n);
    exec.for_each(n, [=] GRAFT_HOST_DEVICE(size_t j) { sums(2, j) = probe_entry(j); });
    exec.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t i) {
      const int count = static_cast<int>(n);
      const double size = team.sum(count, [&](int j) { return std::fabs(a(i, j)); });
      const double product = team.sum(count, [&](int j) { return a(i, j) * sums(2, j); });
      if (team.is_leader()) {
        sums(0, i) = size;
        sums(1, i) = product;
      }
    });
    row_sizes_ = to_host(exec, sums.top(2));
    probed_.assign(&row_sizes_[n], &row_sizes_[n] + n);
    row_sizes_.resize(n);
  }

  void balance(Exec &exec, size_t block) {
    const Matrix lu = block_of(factors_, block);
    const size_t n = lu.rows;
    const std::vector<double> host_rows = pick(row_scales_, blocks_.rows_of(block));
    const Matrix scales = scratch_.matrix(2, n);
    exec.copy(as_row(host_rows.data(), n), scales.top(1));
    sum_square_rows(exec, n, scales.row(1), [=] GRAFT_HOST_DEVICE(size_t j, size_t i) {
      return std::fabs(lu(j, i)) * scales(0, i);
    });
    std::vector<double> host_columns = to_host(exec, as_row(scales.row(1), n));
    for (size_t j = 0; j < n; ++j)
      column_scales_[blocks_.column(blocks_[block].first + j)] = host_columns[j] =
          balancing_scale(host_columns[j]);
    exec.copy(as_row(host_columns.data(), n), as_row(scales.row(1), n));
    // The greater scale goes first, so that a subnormal entry loses no bits.
    exec.for_each(n, n, [=] GRAFT_HOST_DEVICE(size_t j, size_t i) {
      lu(j, i) =
          lu(j, i) * Greatest()(scales(0, i), scales(1, j)) * Least()(scales(0, i), scales(1, j));
    });
    exec.synchronize();
  }

  void balance_symmetric(Exec &exec, ConstMatrix a, std::vector<int> host_exponents) {
    host_exponents.resize(size());
    for (size_t i = 0; i < size(); ++i) {
      const int of_row = row_exponents_.empty() ? 0 : row_exponents_[i];
      row_scales_.push_back(std::ldexp(1, host_exponents[i] - of_row));
      column_scales_.push_back(std::ldexp(1, host_exponents[i]));
    }
    const int *exponents = load(exec, pivots_, host_exponents);
    const Matrix balanced = factors_;
    exec.for_each(size(), size(), [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      balanced(i, j) = std::ldexp(a(i, j), exponents[i] + exponents[j]);
    });
    exec.synchronize();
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
  static Error singular(const char *how, const char *line, size_t index) {
    return Error(GRAFT_SINGULAR, "the matrix is singular", how, ": no pivot for ", line, ' ',
                 index);
  }

  // Returns the step that has no pivot, or size().
  size_t factor_block(Exec &exec, size_t block) {
    const size_t first = blocks_[block].first;
    const int zero = factor_lu(exec, block_of(factors_, block), pivots_.data() + first);
    return zero != 0 ? first + zero - 1 : size();
  }

  // Once, on the host: a GPU takes as long over the exchanges as over the rest of a solve.
  void compose_exchanges(Exec &exec) {
    std::vector<int> pivots(size());
    exec.copy(as_row(pivots_.data(), size()), as_row(pivots.data(), size()));
    exec.synchronize();
    source_rows_.resize(size());
    for (size_t i = 0; i < size(); ++i)
      source_rows_[i] = blocks_.row(i);
    sign_ = blocks_.sign();
    for (size_t block = 0; block < blocks_.count(); ++block)
      for (size_t first = blocks_[block].first, i = first; i < first + blocks_[block].size; ++i)
        if (const size_t other = first + pivots[i] - 1; other != i) {
          std::swap(source_rows_[i], source_rows_[other]);
          sign_ = -sign_;
        }
  }

  Blocks blocks_{0};
  ConstMatrix matrix_;
  Matrix factors_;
  std::vector<double> row_sizes_, probed_, row_scales_, column_scales_;
  std::vector<int> row_exponents_;
  std::vector<size_t> source_rows_;
  std::vector<bool> is_in_order_;
  int sign_ = 1;
  std::optional<Error> failure_;
  Buffer<Exec> copy_, scaled_, factor_storage_, scratch_;
  Buffer<Exec, int> pivots_;
  Buffer<Exec, size_t> orders_;
};

inline Error overflow() {
  return Error(GRAFT_SINGULAR, "the matrix is singular to working precision: the result overflows");
}

} // namespace graft
