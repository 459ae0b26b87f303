// Compressed sparse rows on the host: the form in which every source of entries meets the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace graft {

// A row's entries may come in any order, and more than once.
template <class T>
struct CsrView {
  std::size_t rows, columns;
  const std::int64_t *starts;
  const int *indices;
  const T *values;

  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (std::size_t i = 0; i < rows; ++i)
      for (std::int64_t k = starts[i]; k < starts[i + 1]; ++k)
        visit(i, static_cast<std::size_t>(indices[k]), values[k]);
  }
};

template <class T>
struct Csr {
  std::size_t rows = 0, columns = 0;
  std::vector<std::int64_t> starts{};
  std::vector<int> indices{};
  std::vector<T> values{};

  CsrView<T> view() const { return {rows, columns, starts.data(), indices.data(), values.data()}; }

  template <class Visit>
  void for_each_entry(Visit visit) const {
    view().for_each_entry(visit);
  }
};

// for_each_entry(visit) calls visit(row, column, value), and is called twice. Each row keeps the
// order in which its entries came.
template <class T, class Entries>
Csr<T> gather_rows(std::size_t rows, std::size_t columns, Entries for_each_entry) {
  Csr<T> csr{rows, columns, std::vector<std::int64_t>(rows + 2)};
  for_each_entry(
      [&](std::size_t row, std::size_t /*column*/, T /*value*/) { ++csr.starts[row + 2]; });
  std::partial_sum(csr.starts.begin(), csr.starts.end(), csr.starts.begin());
  csr.indices.resize(csr.starts.back());
  csr.values.resize(csr.starts.back());
  for_each_entry([&](std::size_t row, std::size_t column, T value) {
    const std::int64_t k = csr.starts[row + 1]++;
    csr.indices[k] = static_cast<int>(column);
    csr.values[k] = value;
  });
  csr.starts.pop_back();
  return csr;
}

} // namespace graft
