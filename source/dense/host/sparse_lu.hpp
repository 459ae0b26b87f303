// LU with partial pivoting that stores and touches only nonzeros (left-looking, after Gilbert and
// Peierls). It is a fast path: whatever it gives up on, the dense solver decides.
#pragma once

#include "dense/structure.hpp"
#include "dense/vector/kernels.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

namespace graft {

class SparseLu final : public Factored {
public:
  // Factors A, or A^T for an inverse. Returns false if that takes too long to pay, or meets an
  // entry that is not finite or a column without a pivot.
  bool factor(ConstMatrix a, Pattern pattern, bool for_inverse);

  void divide(const Matrix &spent, const Matrix &result) const override;
  void take_residual(const Vectors &vectors) const override;
  void multiply(ConstMatrix vectors, Matrix products) const override;
  bool allows_rate(double rate) const override;

  // Returns false, and writes nothing, if the inverse is in doubt. Throws a residual's warning.
  bool invert(const VectorKernels &kernels, Buffer<Cpu> &scratch, Matrix inverse) const;

private:
  struct Entry {
    int row, column;
    double value;
  };
  // A step of the factorisation. Its parts of entries_, lower_ and upper_ end where the next one's
  // start.
  struct Step {
    int column, pivot_row;
    double reciprocal;
    size_t entries, lower, upper;
  };

  bool collect(ConstMatrix a, Pattern pattern, bool transposes, double budget);
  void order_columns(bool is_narrow);
  bool eliminate(double budget);
  size_t update_column(size_t k);
  bool choose_pivot(size_t k);

  bool is_fit_to_invert(std::vector<double> probe) const;
  std::vector<double> times_matrix(const std::vector<double> &row) const;
  bool might_overflow() const;

  size_t n_ = 0;
  bool in_order_ = false; // the pivots are the diagonal's
  std::vector<Entry> entries_;
  std::vector<Step> steps_;
  // Both act on vectors in the order of A's rows. U's columns are divided by their pivots. The
  // steps say how much of them is in use.
  std::vector<Elimination> lower_, upper_;

  // Workspace of factor.
  std::vector<Entry> by_rows_;
  std::vector<size_t> places_;
  std::vector<double> column_;         // the one in hand
  std::vector<unsigned> turn_;         // of each row: its step, or waiting_ + row until it has one
  std::vector<std::uint64_t> touched_; // a bit for each turn
  unsigned waiting_ = 0;
};

} // namespace graft
