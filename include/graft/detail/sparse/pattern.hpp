// Where a sparse matrix has entries: compressed rows, whose columns ascend.
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/copies.hpp>

#include <algorithm>
#include <climits>
#include <vector>

namespace graft::detail {

// The first k in [first, last) with sorted[k] >= value, or last.
GRAFT_HOST_DEVICE inline int first_not_below(const int *sorted, int first, int last, int value) {
  while (first < last) {
    const int middle = first + (last - first) / 2;
    if (sorted[middle] < value)
      first = middle + 1;
    else
      last = middle;
  }
  return first;
}

struct PatternView {
  std::size_t rows, columns, entries;
  const int *starts, *indices;

  // The number of an entry, or -1 if there is none.
  GRAFT_HOST_DEVICE int find(std::size_t row, int column) const {
    const int last = starts[row + 1], k = first_not_below(indices, starts[row], last, column);
    return k < last && indices[k] == column ? k : -1;
  }
};

// On the host.
struct Pattern {
  std::size_t columns = 0;
  std::vector<int> starts{0}, indices{};

  std::size_t rows() const { return starts.size() - 1; }
  PatternView view() const {
    return {rows(), columns, indices.size(), starts.data(), indices.data()};
  }

  // Makes a row of the indices that were appended since the last, in any order and with repeats.
  void end_row() {
    const auto first = indices.begin() + starts.back();
    std::sort(first, indices.end());
    indices.erase(std::unique(first, indices.end()), indices.end());
    starts.push_back(static_cast<int>(indices.size()));
  }
};

template <class Exec>
Pattern download(Exec &exec, const PatternView &from) {
  return {from.columns, download(exec, from.starts, from.rows + 1),
          download(exec, from.indices, from.entries)};
}

struct AddCounts {
  GRAFT_HOST_DEVICE std::size_t operator()(std::size_t a, std::size_t b) const { return a + b; }
};

// The sum of term(i) over i < size.
template <class Exec, class Term>
std::size_t count(Exec &exec, std::size_t size, const Term &term) {
  return exec.reduce(size, std::size_t{0}, AddCounts{}, term);
}

inline void require_little_fill(std::size_t entries, std::size_t most) {
  if (entries > most)
    throw Error(GRAFT_NUMERICAL_FAILURE, "a coarse level fills in to more than ", most,
                " entries, as happens when a few unknowns are coupled to very many");
}

// In an executor's memory. A product's kernel reads the starts without waiting for earlier kernels,
// so whoever writes them synchronizes afterwards. All members are public, as nvcc's lambdas
// require.
template <class Exec>
struct PatternOn : PatternView {
  PatternOn() : PatternView{} {}
  PatternOn(Exec &exec, const Pattern &pattern) : PatternView(pattern.view()) {
    upload(exec, pattern.starts, start_storage);
    upload(exec, pattern.indices, index_storage);
    starts = start_storage.data();
    indices = index_storage.data();
  }

  // The caller writes the length of each row to lengths(), calls allot, and writes the indices.
  PatternOn(std::size_t height, std::size_t width) : PatternView{height, width, 0, {}, {}} {
    starts = start_storage.reserve(height + 1);
  }

  int *lengths() const { return start_storage.data() + 1; }

  int *allot(Exec &exec, std::size_t most_entries = INT_MAX) {
    int *ends = start_storage.data();
    const std::size_t total = count(
        exec, rows, [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t { return ends[i + 1]; });
    require_little_fill(total, most_entries);
    exec.for_each(1, [=] GRAFT_HOST_DEVICE(std::size_t) { ends[0] = 0; });
    exec.running_sum(ends, rows + 1);
    exec.synchronize();
    return reserve(total);
  }

  int *reserve(std::size_t total) {
    entries = total;
    indices = index_storage.reserve(total);
    return index_storage.data();
  }

  Buffer<Exec, int> start_storage, index_storage;
};

} // namespace graft::detail
