// Multi-indices, which keep only their nonzero entries, since inputs may number thousands.
#pragma once

#include "core/arrays.hpp"

#include <algorithm>
#include <tuple>

namespace graft::uq {

struct Entry {
  std::uint32_t input, value;

  bool operator<(const Entry &b) const {
    return std::tie(input, value) < std::tie(b.input, b.value);
  }
  bool operator==(const Entry &b) const { return input == b.input && value == b.value; }
};

using MultiIndex = std::vector<Entry>; // by input

inline size_t total(const MultiIndex &index) {
  size_t sum = 0;
  for (const Entry &entry : index)
    sum += entry.value;
  return sum;
}

// Without repeats, and in the order of their totals.
class IndexSet {
public:
  explicit IndexSet(std::vector<MultiIndex> indices);

  static IndexSet total_degree(size_t inputs, size_t degree);
  static IndexSet tensor(size_t inputs, size_t degree);

  size_t size() const { return indices_.size(); }
  const MultiIndex &operator[](size_t i) const { return indices_[i]; }
  // The place of a member.
  size_t find(const MultiIndex &index) const;

private:
  std::vector<MultiIndex> indices_;
};

// The sizes of those two sets, which may be past any integer.
double total_degree_size(size_t inputs, size_t degree);
double tensor_size(size_t inputs, size_t degree);
// About what a member takes.
double index_bytes(size_t entries);

// Refuses a count that BLAS cannot index. The message is "subject needs count things".
size_t checked_size(const std::string &subject, double count, const char *things);

// All multi-indices from 0 to corner, with the first input fastest. Each entry is replaced by
// label(the corner's entry, value), and is dropped if that is 0.
template <class Label>
std::vector<MultiIndex> box(const MultiIndex &corner, Label label) {
  std::vector<MultiIndex> indices(1);
  for (const Entry &side : corner) {
    std::vector<MultiIndex> longer;
    longer.reserve(indices.size() * (side.value + 1));
    for (std::uint32_t value = 0; value <= side.value; ++value) {
      const std::uint32_t mark = label(side, value);
      for (const MultiIndex &index : indices) {
        MultiIndex &copy = longer.emplace_back();
        copy.reserve(index.size() + 1);
        copy = index;
        if (mark != 0)
          copy.push_back({side.input, mark});
      }
    }
    indices = std::move(longer);
  }
  return indices;
}

inline std::vector<MultiIndex> box(const MultiIndex &corner) {
  return box(corner, [](Entry /*side*/, std::uint32_t value) { return value; });
}

// (value, ..., value)
MultiIndex diagonal(size_t inputs, size_t value);

} // namespace graft::uq
