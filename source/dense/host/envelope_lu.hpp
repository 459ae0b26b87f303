// The CPU's fast path for a small matrix, or one whose nonzeros stay near the diagonal below it.
#pragma once

#include "dense/accuracy/refiner.hpp"
#include "dense/structure.hpp"
#include "dense/vector/kernels.hpp"

namespace graft {

// Past this size, LAPACK's threads or its blocking for the cache win on a full matrix.
constexpr size_t most_small_rows(int threads) { return threads > 1 ? 448 : 640; }

class EnvelopeLu final : public Factored {
public:
  explicit EnvelopeLu(const VectorKernels &kernels) : kernels_(kernels) {}

  // Finds the spans of the rows. Returns how much of them lies below the diagonal: the work is at
  // most n times that.
  size_t measure(size_t n, Pattern pattern);
  // Returns false if a pivot is missing. The rows are first divided by their weights, if any. a
  // must stay as it is, and so must scratch.
  bool factor(ConstMatrix a, Buffer<Cpu> &scratch, const std::vector<double> &weights = {});
  // Row i of L and U, which is stored only within its span, and the row of A that it came from.
  const double *row(size_t i) const { return lu_.rows[i].data; }
  size_t source_row(size_t i) const { return lu_.rows[i].origin; }

  void divide(const Matrix &spent, const Matrix &result) const override;
  void take_residual(const Vectors &vectors) const override;
  void multiply(ConstMatrix vectors, Matrix products) const override;
  const double *first_product() const override { return lu_.probed; }
  bool allows_rate(double rate) const override;

private:
  const VectorKernels &kernels_;
  ConstMatrix a_;
  Envelope lu_{};
  ProbeEntries probe_;
  std::vector<double> scales_;
  Buffer<Cpu, Span> spans_;
  Buffer<Cpu, EnvelopeRow> rows_;
  Buffer<Cpu, int> indices_;
  Buffer<Cpu, double *> parts_;
};

} // namespace graft
