#include "sparse/preconditioners/symmetric_sweeps.hpp"

#include "sparse/products/prefetch.hpp"
#include "sparse/products/small_block.hpp"

namespace graft {

template <class T>
SymmetricSweeps<T>::SymmetricSweeps(IncompleteLu<T> factors)
    : lower_(factors.upper, [](std::int64_t /*k*/) { return true; }),
      inverse_diagonal_(std::move(factors.inverse_diagonal.values)) {}

template <class T>
void SymmetricSweeps<T>::solve(const T *b, T *x) {
  with_small_block(lower_.block,
                   [&](auto size) { detail::run_vectorised([&] { sweep<size>(b, x); }); });
}

// Down the columns of L and back, so the second sweep begins with what is still in cache.
template <class T>
template <int B>
void SymmetricSweeps<T>::sweep(const T *b, T *x) {
  using Block = SmallBlock<T, B>;
  const size_t n = lower_.columns();
  const std::int64_t *starts = lower_.starts.data();
  const int *rows = lower_.rows.data();
  const T *values = lower_.values(), *d = inverse_diagonal_.data();
  const auto part = [work = work_.reserve(n * Block::width)](size_t row) {
    return work + row * Block::width + Block::idle;
  };
  for (size_t j = 0; j < n; ++j)
    Block::store(b + j * B, part(j));
  for (size_t j = 0; j < n; ++j) {
    T negated[B];
    for (int e = 0; e < B; ++e)
      negated[e] = -part(j)[e];
    for (std::int64_t k = starts[j]; k < starts[j + 1]; ++k) {
      prefetch_stream(values + k * B * B, B * B);
      Block(values + k * B * B).add_product(negated, part(rows[k]));
    }
  }
  for (size_t j = n; j-- > 0;) {
    typename Block::Dots above;
    for (std::int64_t k = starts[j + 1]; k-- > starts[j];) {
      prefetch_stream<-4096>(values + k * B * B, B * B);
      Block(values + k * B * B).add_transposed_product(part(rows[k]), above);
    }
    T solved[B] = {};
    for (int e = 0; e < B; ++e) {
      for (int c = 0; c < B; ++c)
        solved[e] += d[(j * B + c) * B + e] * part(j)[c];
      x[j * B + e] = solved[e] -= above[e];
    }
    Block::store(solved, part(j));
  }
}

template class SymmetricSweeps<float>;
template class SymmetricSweeps<double>;

} // namespace graft
