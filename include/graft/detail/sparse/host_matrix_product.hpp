// The product C = A B of two sparse matrices whose S lanes share their patterns, on the CPU. A row
// of C is a sum of rows of B, and a table by column finds each term its entry (Gustavson's method).
#pragma once

#include <graft/detail/sparse/host_sparse.hpp>

#include <cstdint>
#include <numeric>

namespace graft::detail {

struct ProductRules {
  std::size_t most_entries = INT_MAX;
  bool must_ascend = false; // otherwise the columns of C's rows may come in any order
  // If given, the entries of A whose mark is 0 are zeros, and add nothing to the pattern.
  const std::uint8_t *marks = nullptr;
};

// The values of C, which has the pattern of the product. Terms outside it are zeros.
template <int S, class A, class B, class Real>
void multiply_matrices(const LaneLoops<Cpu, S> &loops, SparseLanes<A, S> a, SparseLanes<B, S> b,
                       SparseLanes<Real, S> c) {
  loops.share(a.rows, a.entries + c.entries, [=](std::size_t first, std::size_t last) {
    const typename LaneLoops<Cpu, S>::Own own;
    Buffer<Cpu, Real> storage;
    const LaneView<Real, S> row{storage.reserve(b.columns * S)};
    std::fill_n(row.data, b.columns * S, Real{});
    for (std::size_t i = first; i < last; ++i) {
      a.values.prefetch(a.starts[i], a.starts[i + 1] - a.starts[i]);
      c.values.prefetch(c.starts[i], c.starts[i + 1] - c.starts[i]);
      for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
        Real factor[S];
        own.each([&](int lane) { factor[lane] = a.values(k, lane); });
        for (int m = b.starts[a.indices[k]], end = b.starts[a.indices[k] + 1]; m < end; ++m)
          own.each([&, j = b.indices[m]](int lane) {
            row(j, lane) += factor[lane] * b.values(m, lane);
          });
      }
      for (int k = c.starts[i]; k < c.starts[i + 1]; ++k)
        own.each([&, j = c.indices[k]](int lane) {
          c.values(k, lane) = row(j, lane);
          row(j, lane) = 0;
        });
    }
  });
}

// Calls visit(k, its place in ascending order) for distinct columns. Counting the smaller ones
// takes no branch, which beats sorting a short row.
template <class Visit>
void for_each_rank(const int *columns, int length, Visit visit) {
  if (length <= 256) {
    constexpr int width = 8;
    for (int first = 0; first < length; first += width) {
      int own[width], ranks[width] = {};
      sweep_lanes<1>(0, width, [&](int n, int /*lane*/) {
        own[n] = columns[std::min(first + n, length - 1)];
      });
      for (int m = 0; m < length; ++m)
        sweep_lanes<1>(0, width,
                       [&](int n, int /*lane*/) { ranks[n] += columns[m] < own[n] ? 1 : 0; });
      for (int k = first; k < std::min(first + width, length); ++k)
        visit(k, ranks[k - first]);
    }
    return;
  }
  std::vector<int> order(length);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [=](int k, int m) { return columns[k] < columns[m]; });
  for (int rank = 0; rank < length; ++rank)
    visit(order[rank], rank);
}

// Some consecutive rows of C, whose number of entries is not known beforehand.
template <class Real, int S>
struct ProductRows {
  template <class A, class B>
  void form(const SparseLanes<A, S> a, const SparseLanes<B, S> b, const ProductRules rules,
            std::size_t first, std::size_t last, int *lengths) {
    Buffer<Cpu, int> storage;
    int *places = storage.reserve(b.columns); // of each column's newest entry
    std::fill_n(places, b.columns, -1);
    // A row has at most b.columns entries, so with that much to spare it needs no check on the way.
    grow(std::size_t{2} * (a.starts[last] - a.starts[first]) + b.columns);
    for (std::size_t i = first; i < last; ++i) {
      if (size + b.columns > capacity)
        grow(2 * size + b.columns);
      const int start = static_cast<int>(size);
      size = add_row(a, b, rules.marks, i, places);
      require_little_fill(size, std::min(rules.most_entries, INT_MAX - b.columns));
      lengths[i] = static_cast<int>(size) - start;
      if (rules.must_ascend)
        sort_row(start, lengths[i]);
    }
  }

  // Returns the new size.
  template <class A, class B>
  int add_row(const SparseLanes<A, S> &a, const SparseLanes<B, S> &b, const std::uint8_t *marks,
              std::size_t i, int *places) const {
    const typename LaneLoops<Cpu, S>::Own own;
    const LaneView<Real, S> sums{values.data()};
    int *columns = indices.data();
    const int start = static_cast<int>(size);
    int next = start;
    for (int k = a.starts[i], last = a.starts[i + 1]; k < last; ++k) {
      if (marks != nullptr && marks[k] == 0)
        continue;
      Real factor[S];
      own.each([&](int lane) { factor[lane] = a.values(k, lane); });
      for (int m = b.starts[a.indices[k]], end = b.starts[a.indices[k] + 1]; m < end; ++m)
        if (const int column = b.indices[m], at = places[column]; at >= start) {
          own.each([&](int lane) { sums(at, lane) += factor[lane] * b.values(m, lane); });
        } else {
          own.each([&](int lane) { sums(next, lane) = factor[lane] * b.values(m, lane); });
          columns[next] = column;
          places[column] = next++;
        }
    }
    return next;
  }

  void sort_row(std::size_t start, int length) {
    int *columns = indices.data() + start;
    Real *sums = values.data() + start * S;
    unsorted_columns.assign(columns, columns + length);
    unsorted_sums.assign(sums, sums + std::ptrdiff_t{length} * S);
    for_each_rank(unsorted_columns.data(), length, [&](std::size_t k, std::size_t rank) {
      columns[rank] = unsorted_columns[k];
      std::copy_n(&unsorted_sums[k * S], S, sums + rank * S);
    });
  }

  // Room that is never written costs no memory.
  void grow(std::size_t room) {
    ProductRows larger;
    copy_to(larger.indices.reserve(room), larger.values.reserve(room * S));
    indices = std::move(larger.indices);
    values = std::move(larger.values);
    capacity = room;
  }

  void copy_to(int *to_indices, Real *to_values) const {
    std::copy_n(indices.data(), size, to_indices);
    std::copy_n(values.data(), size * S, to_values);
  }

  Buffer<Cpu, int> indices;
  Buffer<Cpu, Real> values;
  std::size_t size = 0, capacity = 0;
  std::vector<int> unsorted_columns;
  std::vector<Real> unsorted_sums;
};

// C's pattern and values.
template <class Real, int S, class A, class B>
OwnedLanes<Cpu, Real, S> form_product(const LaneLoops<Cpu, S> &loops, SparseLanes<A, S> a,
                                      SparseLanes<B, S> b, const ProductRules &rules) {
  PatternOn<Cpu> pattern(a.rows, b.columns);
  std::vector<ProductRows<Real, S>> parts(
      std::max<std::size_t>(loops.parts(a.rows, 4 * a.entries), 1));
  const auto first_row = [&](std::size_t part) { return a.rows * part / parts.size(); };
  const auto for_each_part = [&](auto work) {
    Cpu::run_in_parts(parts.size(), static_cast<int>(parts.size()),
                      [&](std::size_t part, std::size_t /*end*/) { work(part); });
  };
  for_each_part([&](std::size_t part) {
    run_vectorised([&] {
      parts[part].form(a, b, rules, first_row(part), first_row(part + 1), pattern.lengths());
    });
  });
  OwnedLanes<Cpu, Real, S> c;
  if (parts.size() == 1) {
    pattern.index_storage = std::move(parts[0].indices);
    c.values = std::move(parts[0].values);
  }
  int *indices = pattern.allot(loops.exec, rules.most_entries);
  Real *values = c.values.reserve(pattern.entries * S);
  if (parts.size() > 1)
    for_each_part([&](std::size_t part) {
      const std::size_t start = pattern.starts[first_row(part)];
      parts[part].copy_to(indices + start, values + start * S);
    });
  c.pattern = std::move(pattern);
  return c;
}

} // namespace graft::detail
