// Multigrid as a kind of operator.
#pragma once

#include "sparse/operator_on.hpp"

#include <graft/multigrid.hpp>

namespace graft {

// Without the zeros that fill its blocks, except those on the diagonal.
template <class Exec, class T>
SparseMatrix<Exec, T> unblock(Exec &exec, const Bsr<T> &a) {
  const auto block = static_cast<size_t>(a.block);
  std::vector<int> starts{0}, indices;
  std::vector<T> values;
  for (size_t i = 0; i < a.rows; ++i) {
    for (std::int64_t k = a.starts[i / block]; k < a.starts[i / block + 1]; ++k)
      for (size_t j = 0; j < block; ++j) {
        const size_t column = a.indices[k] * block + j;
        if (const T value = a.block_at(k)[j * block + i % block]; value != 0 || column == i) {
          indices.push_back(static_cast<int>(column));
          values.push_back(value);
        }
      }
    if (indices.size() > INT_MAX)
      throw Error(GRAFT_INVALID_ARGUMENT, "multigrid takes at most ", INT_MAX, " entries");
    starts.push_back(static_cast<int>(indices.size()));
  }
  SparseMatrix<Exec, T> matrix(exec, a.columns, std::move(starts), std::move(indices));
  exec.copy(as_row(values.data(), values.size()), as_row(matrix.view().values, values.size()));
  exec.synchronize();
  return matrix;
}

template <class Exec, class T>
class MultigridOn {
public:
  MultigridOn(Exec &exec, const Bsr<T> &a)
      : matrix_(unblock(exec, a)), hierarchy_(coarsen(exec, a.block)) {}

  void multiply(Exec &exec, const VectorProduct<T> &product) {
    T *work = work_.reserve(exec, hierarchy_.work_size());
    multiply_by([&](const T *b, T *x) { hierarchy_.cycle(b, x, work); }, exec, product, sums_);
  }

private:
  // Blocks may be an accident of the numbering, with no fields behind them.
  detail::Hierarchy<Exec, T> coarsen(Exec &exec, int block) {
    try {
      return {exec, matrix_.view(), {block}};
    } catch (const Error &error) {
      if (block == 1 || error.status() != GRAFT_NUMERICAL_FAILURE)
        throw;
      return {exec, matrix_.view(), {}};
    }
  }

  SparseMatrix<Exec, T> matrix_;
  detail::Hierarchy<Exec, T> hierarchy_;
  StreamScratch<Exec, T> work_, sums_;
};

template <class Exec, class T>
std::shared_ptr<Operator<T>> make_multigrid(const Placement &placement, const Bsr<T> &a) {
  return OperatorOn<Exec, T, MultigridOn<Exec, T>>::make(placement, a);
}

} // namespace graft
