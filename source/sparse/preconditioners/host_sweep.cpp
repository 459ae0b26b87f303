#include "sparse/preconditioners/host_sweep.hpp"

#include "sparse/products/row_sums.hpp"

namespace graft {
namespace {

// In their own order, most rows would wait for the one before. So each window's rows are ranked by
// the longest chain within it that leads to them, and the processor overlaps those of one rank.
template <class T>
RowGroups<T> in_ranks(const Bsr<T> &a, bool is_lower) {
  RowGroups<T> groups;
  std::vector<typename RowGroups<T>::Row> rows;
  for (size_t done = 0; done < a.rows; done += rows.size()) {
    rows.resize(std::min(window_rows, a.rows - done));
    const size_t first = is_lower ? done : a.rows - done - rows.size();
    for (size_t step = 0; step < rows.size(); ++step) {
      const size_t row = first + (is_lower ? step : rows.size() - 1 - step);
      const std::int64_t start = a.starts[row], end = a.starts[row + 1];
      int rank = 0;
      for (std::int64_t k = start; k < end; ++k)
        if (const size_t other = a.indices[k] - first; other < rows.size())
          rank = std::max(rank, rows[other].rank + 1);
      rows[row - first] = {static_cast<int>(row), rank, static_cast<int>(end - start),
                           a.indices.data() + start, a.block_at(start)};
    }
    groups.add_window(first, rows);
  }
  groups.close();
  return groups;
}

// The last row comes first, and so does each row's last block. The block next to the diagonal,
// which waits for the row before, is then added last.
template <class T>
void reverse(Bsr<T> &a) {
  const size_t blocks = a.indices.size();
  std::reverse(a.indices.begin(), a.indices.end());
  std::reverse(a.starts.begin(), a.starts.end());
  for (std::int64_t &start : a.starts)
    start = static_cast<std::int64_t>(blocks) - start;
  for (size_t k = 0; k < blocks / 2; ++k)
    std::swap_ranges(a.block_at(k), a.block_at(k + 1), a.block_at(blocks - 1 - k));
}

} // namespace

template <class T>
HostSweep<T>::HostSweep(Bsr<T> triangle, bool is_lower) : is_lower_(is_lower) {
  if (triangle.block == 1) {
    entries_ = in_ranks(triangle, is_lower);
    return;
  }
  blocks_ = std::move(triangle);
  if (!is_lower)
    reverse(blocks_);
}

template <class T>
void HostSweep<T>::solve(const T *d, const T *b, T *x) const {
  if (blocks_.block > 1)
    solve_by_blocks(d, b, x);
  else
    solve_by_entries(d, b, x);
}

template <class T>
void HostSweep<T>::solve_by_entries(const T *d, const T *b, T *x) const {
  // The hardware cannot foresee the order of the rows, so each fetches its like in the next window.
  const std::ptrdiff_t ahead = is_lower_ ? window_rows : -window_rows;
  const auto sweep = [&](auto finish) {
    detail::run_vectorised([&] {
      for (size_t window = 0; window < entries_.windows(); ++window)
        entries_.template multiply<false>(window, x, finish);
    });
  };
  const auto fetch = [ahead](const T *entry) { __builtin_prefetch(entry + ahead, 0, 2); };
  if (d == nullptr)
    return sweep([=](size_t row, T sum) {
      fetch(b + row);
      fetch(x + row);
      x[row] = b[row] - sum;
    });
  sweep([=](size_t row, T sum) {
    fetch(b + row);
    fetch(d + row);
    x[row] = d[row] * b[row] - sum;
  });
}

template <class T>
void HostSweep<T>::solve_by_blocks(const T *d, const T *b, T *x) const {
  const size_t rows = blocks_.block_rows();
  with_row_sums(blocks_, x, [&](const auto &row_sums) {
    const size_t size = row_sums.size();
    typename std::decay_t<decltype(row_sums)>::Sums sums, right;
    for (size_t step = 0; step < rows; ++step) {
      const size_t first = (is_lower_ ? step : rows - 1 - step) * size;
      for (size_t i = 0; i < size; ++i)
        right[i] = d == nullptr ? b[first + i] : 0;
      for (size_t j = 0; d != nullptr && j < size; ++j)
        for (size_t i = 0; i < size; ++i)
          right[i] += d[(first + j) * size + i] * b[first + j];
      row_sums(blocks_.starts[step], blocks_.starts[step + 1], sums);
      for (size_t i = 0; i < size; ++i)
        x[first + i] = right[i] - sums[i];
    }
  });
}

template class HostSweep<float>;
template class HostSweep<double>;

} // namespace graft
