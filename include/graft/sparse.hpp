// A sparse matrix in an executor's memory, for float, double or an ensemble of either. The members
// of an ensemble share the pattern, and a kernel of your own writes the values in place.
#pragma once

#ifdef __CUDACC__
#include <graft/detail/sparse/device_sparse.cuh>
#else
#include <graft/detail/sparse/host_sparse.hpp>
#endif

#include <climits>

namespace graft {

// For a kernel to capture. Row i has values[k] in column indices[k], for starts[i] <= k <
// starts[i + 1]. It also has rows, columns, entries, and find(row, column), which gives k or -1.
template <class Scalar>
struct SparseView : detail::PatternView {
  Scalar *values;
};

namespace detail {

template <class Index>
void require_rows(const std::vector<int> &starts, const std::vector<Index> &indices) {
  if (starts.empty() || starts.front() != 0 ||
      static_cast<std::size_t>(starts.back()) != indices.size() ||
      !std::is_sorted(starts.begin(), starts.end()))
    throw Error(GRAFT_INVALID_ARGUMENT, "the starts of the rows must rise from 0 to ",
                indices.size(), ", the number of indices");
  for (std::size_t i = 0; i + 1 < starts.size(); ++i)
    for (int k = starts[i] + 1; k < starts[i + 1]; ++k)
      if (indices[k] <= indices[k - 1])
        throw Error(GRAFT_INVALID_ARGUMENT, "row ", i, " has column ", indices[k], " after column ",
                    indices[k - 1], ", expected them to ascend");
}

inline Pattern checked(Pattern pattern) {
  const std::vector<int> &starts = pattern.starts, &indices = pattern.indices;
  require_rows(starts, indices);
  if (std::max(pattern.rows(), pattern.columns) >= INT_MAX)
    throw Error(GRAFT_INVALID_ARGUMENT, "the matrix is ", pattern.rows(), " x ", pattern.columns,
                ", expected sizes below ", INT_MAX);
  for (std::size_t i = 0; i < pattern.rows(); ++i)
    for (int k = starts[i]; k < starts[i + 1]; ++k)
      if (indices[k] < 0 || indices[k] >= static_cast<int>(pattern.columns))
        throw Error(GRAFT_INVALID_ARGUMENT, "row ", i, " has column ", indices[k],
                    ", but there are ", pattern.columns, " columns");
  return pattern;
}

template <class Scalar>
auto lanes_of(const SparseView<Scalar> &a) {
  const auto values = lanes_of(a.values);
  return SparseLanes<std::remove_pointer_t<decltype(values.data)>,
                     LanesOf<std::remove_const_t<Scalar>>::count>{a, values};
}

} // namespace detail

// The executor must outlive it, and queues its work.
template <class Exec, class Scalar>
class SparseMatrix {
public:
  // The columns of each row must ascend. The values start as zeros.
  SparseMatrix(Exec &exec, std::size_t columns, std::vector<int> starts, std::vector<int> indices)
      : loops_(exec),
        pattern_(exec, detail::checked({columns, std::move(starts), std::move(indices)})) {
    values_.reserve(pattern_.entries);
    set_zero();
  }

  // It stays valid as long as the matrix, even if that is moved.
  SparseView<Scalar> view() { return {pattern_, values_.data()}; }
  SparseView<const Scalar> view() const { return {pattern_, values_.data()}; }

  void set_zero() {
    const auto values = detail::lanes_of(values_.data());
    loops_.for_each(pattern_.entries,
                    [=] GRAFT_HOST_DEVICE(std::size_t k, int lane) { values(k, lane) = 0; });
  }

  // y = A x, for vectors in the executor's memory that do not overlap.
  void multiply(const Scalar *x, Scalar *y) const {
    detail::multiply_rows(loops_, detail::lanes_of(view()), detail::lanes_of(x),
                          detail::Store<typename Lanes::Real, Lanes::count>{detail::lanes_of(y)});
  }

private:
  using Lanes = LanesOf<Scalar>;

  detail::LaneLoops<Exec, Lanes::count> loops_;
  detail::PatternOn<Exec> pattern_;
  Buffer<Exec, Scalar> values_;
};

} // namespace graft
