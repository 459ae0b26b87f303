// Where a sparse matrix has entries: compressed rows, whose columns ascend.
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/copies.hpp>

#include <algorithm>
#include <numeric>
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

  // The furthest that an entry lies from the diagonal.
  std::size_t bandwidth() const {
    int furthest = 0;
    for (int i = 0; i < static_cast<int>(rows()); ++i)
      if (starts[i] < starts[i + 1])
        furthest = std::max({furthest, i - indices[starts[i]], indices[starts[i + 1] - 1] - i});
    return furthest;
  }

  // Makes a row of the indices that were appended since the last, in any order and with repeats.
  void end_row() {
    const auto first = indices.begin() + starts.back();
    std::sort(first, indices.end());
    indices.erase(std::unique(first, indices.end()), indices.end());
    starts.push_back(static_cast<int>(indices.size()));
  }
};

// Entry k of a becomes entry places[k].
inline Pattern transpose(const Pattern &a, std::vector<int> &places) {
  Pattern result{a.rows(), std::vector<int>(a.columns + 2), std::vector<int>(a.indices.size())};
  places.resize(a.indices.size());
  for (const int column : a.indices)
    ++result.starts[column + 2];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  for (std::size_t i = 0; i < a.rows(); ++i)
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const int at = result.starts[a.indices[k] + 1]++;
      result.indices[at] = static_cast<int>(i);
      places[k] = at;
    }
  result.starts.pop_back();
  return result;
}

inline Pattern product(const Pattern &a, const Pattern &b, std::size_t most_entries) {
  Pattern c{b.columns};
  std::vector<std::size_t> last_row(b.columns, a.rows()); // that has each column
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      for (int m = b.starts[a.indices[k]]; m < b.starts[a.indices[k] + 1]; ++m)
        if (const int column = b.indices[m]; last_row[column] != i) {
          last_row[column] = i;
          c.indices.push_back(column);
        }
    if (c.indices.size() > most_entries)
      throw Error(GRAFT_NUMERICAL_FAILURE, "a coarse level fills in to more than ", most_entries,
                  " entries, as happens when a few unknowns are coupled to very many");
    c.end_row();
  }
  return c;
}

template <class Exec>
Pattern download(Exec &exec, const PatternView &from) {
  return {from.columns, download(exec, from.starts, from.rows + 1),
          download(exec, from.indices, from.entries)};
}

// In an executor's memory.
template <class Exec>
class PatternOn : public PatternView {
public:
  PatternOn() : PatternView{} {}
  PatternOn(Exec &exec, const Pattern &pattern) : PatternView(pattern.view()) {
    upload(exec, pattern.starts, starts_);
    upload(exec, pattern.indices, indices_);
    starts = starts_.data();
    indices = indices_.data();
  }

private:
  Buffer<Exec, int> starts_, indices_;
};

} // namespace graft::detail
