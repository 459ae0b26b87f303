// The product C = A B of two sparse matrices whose S lanes share their patterns, on the CPU. Each
// row is gathered in a dense one (Gustavson's method).
#pragma once

#include <graft/detail/sparse/host_sparse.hpp>

#include <cstdint>

namespace graft::detail {

struct ProductRules {
  std::size_t most_entries = INT_MAX;
  bool must_ascend = false; // otherwise the columns of C's rows may come in any order
  // If given, the entries of A whose mark is 0 are zeros, and add nothing to the pattern.
  const std::uint8_t *marks = nullptr;
};

struct ProductShape {
  PatternView a, b;
  const std::uint8_t *marks;

  GRAFT_HOST_DEVICE bool has(int k) const { return marks == nullptr || marks[k] != 0; }
};

template <class Real, int S>
class DenseRow {
public:
  explicit DenseRow(std::size_t columns) {
    std::fill_n(sums_.reserve(columns * S), columns * S, 0);
  }

  // Adds row i of A times B, and calls visit with the column of each term.
  template <class A, class B, class Visit>
  void add(const SparseLanes<A, S> &a, const std::uint8_t *marks, std::size_t i,
           const SparseLanes<B, S> &b, Visit visit) const {
    const LaneView<Real, S> sums{sums_.data()};
    const ProductShape shape{a, b, marks};
    for (int k = a.starts[i], last = a.starts[i + 1]; k < last; ++k) {
      if (!shape.has(k))
        continue;
      Real factor[S];
      own_.each([&](int lane) { factor[lane] = a.values(k, lane); });
      for (int m = b.starts[a.indices[k]], end = b.starts[a.indices[k] + 1]; m < end; ++m) {
        const int column = b.indices[m];
        own_.each([&](int lane) { sums(column, lane) += factor[lane] * b.values(m, lane); });
        visit(column);
      }
    }
  }

  // Moves the sums of these columns to values.
  void take(const int *columns, std::size_t length, LaneView<Real, S> values) const {
    const LaneView<Real, S> sums{sums_.data()};
    for (std::size_t k = 0; k < length; ++k)
      own_.each([&, column = columns[k]](int lane) {
        values(k, lane) = sums(column, lane);
        sums(column, lane) = 0;
      });
  }

private:
  typename LaneLoops<Cpu, S>::Own own_;
  Buffer<Cpu, Real> sums_;
};

// The values of C, which has the pattern of the product.
template <int S, class A, class B, class Real>
void multiply_matrices(const LaneLoops<Cpu, S> &loops, SparseLanes<A, S> a, SparseLanes<B, S> b,
                       SparseLanes<Real, S> c) {
  loops.share(a.rows, a.entries + c.entries, [=](std::size_t first, std::size_t last) {
    const DenseRow<Real, S> row(b.columns);
    for (std::size_t i = first; i < last; ++i) {
      const std::size_t start = c.starts[i], length = c.starts[i + 1] - start;
      a.values.prefetch(a.starts[i], a.starts[i + 1] - a.starts[i]);
      c.values.prefetch(start, length);
      row.add(a, nullptr, i, b, [](int /*column*/) {});
      row.take(c.indices + start, length, {c.values.data + start * S});
    }
  });
}

// Of distinct columns. Counting the smaller ones takes no branch, which beats sorting a short row.
inline void copy_ascending(const int *from, int length, int *to) {
  if (length > 256)
    return std::sort(to, std::copy_n(from, length, to));
  for (int k = 0; k < length; ++k)
    to[Cpu::Team{}.sum(length, [=](int m) { return from[m] < from[k] ? 1 : 0; })] = from[k];
}

// Some consecutive rows of C, whose number of entries is not known beforehand.
template <class Real, int S>
struct ProductRows {
  template <class A, class B>
  void form(SparseLanes<A, S> a, SparseLanes<B, S> b, const ProductRules &rules, std::size_t first,
            std::size_t last, int *lengths) {
    const DenseRow<Real, S> row(b.columns);
    Buffer<Cpu, int> storage;
    int *last_row = storage.reserve(2 * b.columns + 1), *found = last_row + b.columns;
    std::fill_n(last_row, b.columns, -1);
    grow(std::size_t{2} * (a.starts[last] - a.starts[first]));
    for (int i = static_cast<int>(first); i < static_cast<int>(last); ++i) {
      int length = 0;
      row.add(a, rules.marks, i, b, [&](int column) {
        found[length] = column;
        length += last_row[column] != i ? 1 : 0;
        last_row[column] = i;
      });
      require_little_fill(size + length, rules.most_entries);
      if (size + length > capacity)
        grow(2 * (size + length));
      int *columns = indices.data() + size;
      if (rules.must_ascend)
        copy_ascending(found, length, columns);
      else
        std::copy_n(found, length, columns);
      row.take(columns, length, {values.data() + size * S});
      size += lengths[i] = length;
    }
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
