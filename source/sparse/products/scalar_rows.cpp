#include "sparse/products/scalar_rows.hpp"

#include "sparse/products/share_tasks.hpp"

namespace graft {

template <class T>
ScalarRows<T>::ScalarRows(const Bsr<T> &a)
    : bytes_((a.indices.size() + a.rows) * sizeof(T)), diagonals_(a) {
  // A window of long rows ends early, so that threads can share a matrix that has few rows.
  constexpr std::int64_t window_entries = 1 << 16;
  std::vector<typename RowGroups<T>::Row> rows;
  std::vector<int> columns;
  std::vector<T> values;
  for (size_t first = 0, last = 0; first < a.rows; first = last) {
    while (last < a.rows && last - first < window_rows &&
           a.starts[last] - a.starts[first] < window_entries)
      ++last;
    rows.clear();
    columns.resize(a.starts[last] - a.starts[first]);
    values.resize(columns.size());
    for (size_t row = first, used = 0; row < last; ++row) {
      const size_t start = used;
      match_offsets(a, row, diagonals_.offsets(), [&](std::int64_t k, std::int64_t diagonal) {
        if (diagonal < 0) {
          columns[used] = a.indices[k];
          values[used++] = *a.block_at(k);
        }
      });
      if (used > start)
        rows.push_back({static_cast<int>(row), 0, static_cast<int>(used - start), &columns[start],
                        &values[start]});
    }
    rest_.add_window(first, rows);
    window_starts_.push_back(last);
  }
  rest_.close();
}

template <class T>
void ScalarRows<T>::multiply(Cpu &exec, const VectorProduct<T> &product) const {
  share_tasks(exec, rest_.windows(), bytes_, [&](size_t window) {
    diagonals_.multiply(window_starts_[window], window_starts_[window + 1], product);
    detail::run_vectorised([&, y = product.y.data, alpha = product.alpha] {
      rest_.template multiply<true>(window, product.x.data,
                                    [=](size_t row, T sum) { y[row] += alpha * sum; });
    });
  });
}

template class ScalarRows<float>;
template class ScalarRows<double>;

} // namespace graft
