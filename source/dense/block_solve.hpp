// Solves with a factored BlockMatrix.
#pragma once

#include "dense/block_matrix.hpp"
#include "dense/refiner.hpp"
#include "dense/solver.hpp"

namespace graft {

// Carries host vectors to an executor and back, in the order of the blocks.
template <class Exec>
class Ferry {
public:
  // Makes room for some arrays of this shape.
  void prepare(size_t arrays, size_t rows, size_t n) {
    rows_ = rows;
    host_ = host_storage_.matrix(arrays * rows, n);
    if constexpr (Exec::is_host)
      there_ = host_;
    else
      there_ = storage_.matrix(arrays * rows, n);
  }

  Matrix operator[](size_t array) const { return part(there_, array, 1); }

  template <class Order>
  void put(size_t array, ConstMatrix from, Order order) {
    for (size_t k = 0; k < rows_; ++k)
      for (size_t i = 0; i < host_.columns; ++i)
        host_(array * rows_ + k, i) = from(k, order(i));
  }

  template <class Order>
  void get(size_t array, Matrix to, Order order) const {
    for (size_t k = 0; k < rows_; ++k)
      for (size_t i = 0; i < host_.columns; ++i)
        to(k, order(i)) = host_(array * rows_ + k, i);
  }

  void send(Exec &exec, size_t first, size_t count) {
    if constexpr (!Exec::is_host)
      exec.copy(part(host_, first, count), part(there_, first, count));
  }

  void receive(Exec &exec, size_t first, size_t count) {
    if constexpr (!Exec::is_host)
      exec.copy(part(there_, first, count), part(host_, first, count));
    exec.synchronize();
  }

private:
  Matrix part(Matrix all, size_t first, size_t count) const {
    return all.block(first * rows_, 0, count * rows_, all.columns);
  }

  Buffer<typename Exec::Pinned> host_storage_;
  Buffer<Exec> storage_;
  Matrix host_, there_;
  size_t rows_ = 0;
};

// residual = b - A x and bound = |A| |x|, for each row of x. residual holds b on entry.
template <class Exec>
void take_wide_residual(Exec &exec, ConstMatrix a, ConstMatrix x, Matrix residual, Matrix bound) {
  const int n = static_cast<int>(a.rows);
  exec.for_each_team(a.rows * x.rows, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t item) {
    const size_t i = item / x.rows;
    const size_t k = item % x.rows;
    const double *row = a.row(i);
    const double *column = x.row(k);
    const double size = team.sum(n, [&](int j) { return std::fabs(row[j] * column[j]); });
    const auto part = [&](int j) { return high_part(row[j], column[j], grid_per_bound * size); };
    const double high = team.sum(n, part);
    const double low = team.sum(n, [&](int j) { return low_part(row[j], column[j], part(j)); });
    if (team.is_leader()) {
      residual(k, i) = residual(k, i) - high - low;
      bound(k, i) = size;
    }
  });
}

template <class Exec>
class BlockSolve final : public Factored {
public:
  BlockSolve(Exec &exec, Ferry<Exec> &ferry, const BlockMatrix<Exec> &matrix, Method method)
      : exec_(exec), ferry_(ferry), matrix_(matrix), method_(method) {}

  void divide(Matrix spent, Matrix result) const override { apply_inverse(spent, result, false); }

  void apply_inverse(Matrix spent, Matrix result, bool is_transposed) const {
    const auto rows = [&](size_t i) { return matrix_.source_row(i); };
    ferry_.prepare(1, spent.rows, spent.columns);
    if (is_transposed)
      ferry_.put(0, spent, order(false));
    else
      ferry_.put(0, scale_rows(spent), rows);
    ferry_.send(exec_, 0, 1);
    for (size_t block = 0; block < matrix_.blocks().count(); ++block) {
      const ConstMatrix factors = matrix_.block_of(matrix_.factors(), block);
      if (method_ == Method::cholesky)
        solve_cholesky(exec_, factors, part(0, block));
      else
        solve_lu(exec_, {factors, is_transposed}, nullptr, part(0, block));
    }
    ferry_.receive(exec_, 0, 1);
    if (is_transposed) {
      ferry_.get(0, result, rows);
      scale_rows(result);
    } else {
      ferry_.get(0, result, order(false));
    }
  }

  void take_residual(const Vectors &vectors) const override {
    ferry_.prepare(3, vectors.x.rows, vectors.x.columns);
    ferry_.put(0, vectors.x, order(false));
    ferry_.put(1, vectors.b, order(true));
    ferry_.send(exec_, 0, 2);
    for (size_t block = 0; block < matrix_.blocks().count(); ++block)
      take_wide_residual(exec_, matrix_.block_of(matrix_.matrix(), block), part(0, block),
                         part(1, block), part(2, block));
    ferry_.receive(exec_, 1, 2);
    ferry_.get(1, vectors.residual, order(true));
    ferry_.get(2, vectors.bound, order(true));
  }

private:
  Matrix scale_rows(Matrix vectors) const {
    for (size_t k = 0; k < vectors.rows; ++k)
      for (size_t i = 0; i < vectors.columns; ++i)
        vectors(k, i) *= matrix_.row_scale(i);
    return vectors;
  }

  auto order(bool of_rows) const {
    return [&blocks = matrix_.blocks(), of_rows](size_t i) {
      return of_rows ? blocks.row(i) : blocks.column(i);
    };
  }

  Matrix part(size_t array, size_t block) const {
    const auto [first, size] = matrix_.blocks()[block];
    return ferry_[array].block(0, first, ferry_[array].rows, size);
  }

  Exec &exec_;
  Ferry<Exec> &ferry_;
  const BlockMatrix<Exec> &matrix_;
  Method method_;
};

// Inverts a matrix whose transpose is factored, and spends the factors. The result lies in `buffer`
// or in their place, and is finite. product, on the host, gets p^T A^-1 A.
template <class Exec>
ConstMatrix invert_blocks(Exec &exec, Ferry<Exec> &ferry, const BlockMatrix<Exec> &matrix,
                          Buffer<Exec> &buffer, double *product) {
  const size_t n = matrix.size();
  const Blocks &blocks = matrix.blocks();
  const Matrix inverse = buffer.matrix(n, n);
  const auto column_order = [&](size_t j) { return blocks.column(j); };
  for (size_t j = 0; j < n; ++j)
    product[j] = probe_entry(j);
  ferry.prepare(2, 1, n);
  ferry.put(0, as_row(product, n), column_order);
  ferry.send(exec, 0, 1);

  for (size_t block = 0; block < blocks.count(); ++block) {
    const auto [first, size] = blocks[block];
    const Matrix x = matrix.block_of(inverse, block);
    set_identity(exec, x);
    solve_lu(exec, matrix.block_of(matrix.factors(), block), matrix.pivots(block), x);
    const Matrix probe = ferry[0].block(0, first, 1, size);
    const Matrix half_way = ferry[1].block(0, first, 1, size);
    multiply(exec, probe, x, half_way);
    multiply(exec, half_way, matrix.block_of(matrix.matrix(), block), probe);
  }
  ferry.receive(exec, 0, 2);
  ferry.get(1, as_row(product, n), column_order);
  if (!std::all_of(product, product + n, [](double sum) { return std::isfinite(sum); }))
    throw overflow();
  ferry.get(0, as_row(product, n), column_order);
  if (!passes_probe(product, n))
    matrix.require_regular(exec);
  if (blocks.count() == 1)
    return inverse;

  const Matrix scattered(matrix.factors().data, n, n);
  fill(exec, scattered, 0.0);
  for (size_t block = 0; block < blocks.count(); ++block) {
    const ConstMatrix x = matrix.block_of(inverse, block);
    const size_t *rows = matrix.orders() + blocks[block].first;
    exec.for_each(x.rows, x.rows, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      scattered(rows[n + i], rows[j]) = x(i, j);
    });
  }
  return scattered;
}

} // namespace graft
