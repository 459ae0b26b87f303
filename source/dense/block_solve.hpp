// Solves with a factored BlockMatrix.
#pragma once

#include "dense/accuracy/refiner.hpp"
#include "dense/block_matrix.hpp"
#include "dense/solver.hpp"

namespace graft {

// Carries host vectors to an executor and back, in the order of the blocks.
template <class Exec>
class SolveStaging {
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

template <class Exec>
class BlockSolve final : public Factored {
public:
  BlockSolve(Exec &exec, SolveStaging<Exec> &ferry, const BlockMatrix<Exec> &matrix,
             Factorisation method)
      : exec_(exec), ferry_(ferry), matrix_(matrix), method_(method) {}

  void divide(const Matrix &spent, const Matrix &result) const override {
    apply_inverse(spent, result, false);
  }

  void apply_inverse(Matrix spent, Matrix result, bool is_transposed) const {
    const auto rows = [&](size_t i) { return matrix_.source_row(i); };
    ferry_.prepare(1, spent.rows, spent.columns);
    if (is_transposed)
      ferry_.put(0, scale(spent, matrix_.column_scales()), order(false));
    else
      ferry_.put(0, scale(spent, matrix_.row_scales()), rows);
    ferry_.send(exec_, 0, 1);
    // LAPACK is more than twice as fast for one vector as for two.
    const size_t together = Exec::is_host && spent.rows == 2 ? 1 : spent.rows;
    for (size_t block = 0; block < matrix_.blocks().count(); ++block)
      for (size_t k = 0; k < spent.rows; k += together) {
        const ConstMatrix factors = matrix_.block_of(matrix_.factors(), block);
        const Matrix sides = part(0, block).block(k, 0, together, factors.rows);
        if (method_ == Factorisation::cholesky)
          solve_cholesky(exec_, factors, sides);
        else
          solve_lu(exec_, {factors, is_transposed}, nullptr, sides);
      }
    ferry_.receive(exec_, 0, 1);
    if (is_transposed)
      ferry_.get(0, result, rows);
    else
      ferry_.get(0, result, order(false));
    scale(result, is_transposed ? matrix_.row_scales() : matrix_.column_scales());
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

  void multiply(ConstMatrix vectors, Matrix products) const override {
    ferry_.prepare(2, vectors.rows, vectors.columns);
    ferry_.put(0, vectors, order(false));
    ferry_.send(exec_, 0, 1);
    for (size_t block = 0; block < matrix_.blocks().count(); ++block)
      graft::multiply(exec_, part(0, block), transposed(matrix_.block_of(matrix_.matrix(), block)),
                      part(1, block));
    ferry_.receive(exec_, 1, 1);
    ferry_.get(1, products, order(true));
  }

  const double *first_product() const override { return matrix_.probed().data(); }

  bool allows_rate(double rate) const override {
    const auto n = static_cast<double>(matrix_.size());
    return rate <= safe_miss(n, n) || !matrix_.has_zero_sums(exec_);
  }

private:
  static Matrix scale(Matrix vectors, const std::vector<double> &scales) {
    for (size_t k = 0; k < vectors.rows; ++k)
      for (size_t i = 0; i < scales.size(); ++i)
        vectors(k, i) *= scales[i];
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
  SolveStaging<Exec> &ferry_;
  const BlockMatrix<Exec> &matrix_;
  Factorisation method_;
};

} // namespace graft
