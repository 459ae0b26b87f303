// A matrix in the form in which its products are fastest, when they are many. That is as it stands,
// except for one lane on the CPU, where short rows would spend their time on ending their loops.
#pragma once

#include <graft/detail/sparse/host_sparse.hpp>

#include <numeric>

namespace graft::detail {

// Eight rows at a time fill the vector registers, each padded to the longest. A slice whose columns
// rise by one from row to row, as on a grid, keeps only those of its first row.
template <class T>
struct Slices {
  static constexpr int height = 8;

  struct Slice {
    std::size_t first_value, first_index;
  };

  std::size_t rows, entries;
  const Slice *slices; // and one more
  const int *indices;
  const T *values;
};

template <class T, class Real, class Finish>
void multiply_range(const Slices<T> &a, LaneView<Real, 1> x, const Finish &finish,
                    std::size_t first, std::size_t last, bool is_first_pass = true) {
  using Sum = std::remove_const_t<Real>;
  constexpr int height = Slices<T>::height, width = 32 / sizeof(Sum), packs = height / width;
  using Pack = typename scalars::PackOf<Sum, width>::Type;
  // The slices that begin in the range.
  for (std::size_t s = (first + height - 1) / height; s * height < last; ++s) {
    const auto slice = a.slices[s], next = a.slices[s + 1];
    const T *values = a.values + slice.first_value, *end = a.values + next.first_value;
    const int *columns = a.indices + slice.first_index;
    Pack sums[packs] = {};
    const auto add = [&](auto factor) {
      if (is_first_pass)
        prefetch_beyond(values, 1);
      GRAFT_UNROLL
      for (int p = 0; p < packs; ++p)
        add_products(
            sums[p], values + std::size_t{width} * p,
            [&](std::size_t n) { return factor(std::size_t{width} * p + n); },
            std::make_index_sequence<width>{});
    };
    if (next.first_index - slice.first_index < next.first_value - slice.first_value)
      for (; values != end; values += height, ++columns)
        add([run = x.data + *columns](std::size_t n) { return run[n]; });
    else
      for (; values != end; values += height, columns += height) {
        if (is_first_pass)
          prefetch_beyond(columns, 1);
        add([&](std::size_t n) { return x.data[columns[n]]; });
      }
    Sum totals[height];
    GRAFT_UNROLL
    for (int p = 0; p < packs; ++p) // whole, so that the loads which follow need not wait
      *reinterpret_cast<typename scalars::PackOf<Sum, width>::Unaligned *>(
          &totals[std::size_t{width} * p]) = sums[p];
    const std::size_t top = s * height;
    const auto store = [&](std::size_t n, int lane) { finish(top + n, lane, totals[n]); };
    if (top + height <= a.rows)
      sweep_lanes<1>(0, height, store);
    else
      sweep_lanes<1>(0, a.rows - top, store);
  }
}

template <class Exec, class T, int S, class = void>
class StreamedRows {
public:
  static constexpr std::size_t height = 1; // of the groups of rows that a product takes at once

  // The values may change later, if update follows.
  StreamedRows(Exec & /*exec*/, SparseLanes<T, S> a) : a_(a) {}
  void update(Exec & /*exec*/) {}
  SparseLanes<T, S> view() const { return a_; }

private:
  SparseLanes<T, S> a_;
};

template <class T>
class StreamedRows<Cpu, T, 1, std::enable_if_t<has_packs && sizeof(T)>> {
public:
  static constexpr int height = Slices<T>::height;

  StreamedRows(Cpu &exec, SparseLanes<T, 1> a) : a_(a), count_((a.rows + height - 1) / height) {
    Slice *slices = slices_.reserve(count_ + 1);
    for_each_row(exec, count_, a.entries, [=](std::size_t s) {
      std::size_t longest = 0;
      for (std::size_t i = s * height; i < std::min(a.rows, (s + 1) * height); ++i)
        longest = std::max<std::size_t>(longest, a.starts[i + 1] - a.starts[i]);
      slices[s + 1] = {longest * height, is_regular(a, s, longest) ? longest : longest * height};
    });
    slices[0] = {};
    std::partial_sum(slices, slices + count_ + 1, slices, [](Slice before, Slice own) {
      return Slice{before.first_value + own.first_value, before.first_index + own.first_index};
    });
    values_.reserve(slices[count_].first_value);
    int *indices = indices_.reserve(slices[count_].first_index);
    for_each_row(exec, count_, a.entries, [=](std::size_t s) {
      const std::size_t size = slices[s + 1].first_index - slices[s].first_index;
      int *to = indices + slices[s].first_index;
      if (size < slices[s + 1].first_value - slices[s].first_value)
        std::copy_n(a.indices + a.starts[s * height], size, to);
      else
        interleave(a, s, a.indices, size, to, true);
    });
  }

  void update(Cpu &exec) {
    for_each_row(exec, count_, a_.entries,
                 [a = a_, slices = slices_.data(), values = values_.data()](std::size_t s) {
                   interleave(a, s, a.values.data,
                              slices[s + 1].first_value - slices[s].first_value,
                              values + slices[s].first_value, false);
                 });
  }

  Slices<T> view() const {
    return {a_.rows, a_.entries, slices_.data(), indices_.data(), values_.data()};
  }

private:
  using Slice = typename Slices<T>::Slice;

  static bool is_regular(const PatternView &a, std::size_t s, std::size_t length) {
    const std::size_t top = s * height;
    if (top + height > a.rows ||
        static_cast<std::size_t>(a.starts[top + height] - a.starts[top]) != height * length)
      return false;
    const int *columns = a.indices + a.starts[top], later = (height - 1) * length;
    return Cpu::Team{}.sum(
               later, [=](int k) { return columns[k + length] != columns[k] + 1 ? 1 : 0; }) == 0;
  }

  // Padding is a zero, in a column that the slice reads anyway.
  template <class U>
  static void interleave(const PatternView &a, std::size_t s, const U *from, std::size_t size,
                         std::remove_const_t<U> *to, bool are_columns) {
    for (std::size_t n = 0; n < height; ++n) {
      const std::size_t i = std::min(s * height + n, a.rows - 1), start = a.starts[i],
                        length = a.starts[i + 1] - start;
      // An empty row reads its slice's first entry.
      const U *row = from + (length > 0 ? start : a.starts[s * height]);
      for (std::size_t k = 0; k < size / height; ++k) {
        const U entry = row[k < length ? k : 0];
        to[k * height + n] = k < length || are_columns ? entry : 0;
      }
    }
  }

  SparseLanes<T, 1> a_;
  std::size_t count_;
  Buffer<Cpu, Slice> slices_;
  Buffer<Cpu, int> indices_;
  Buffer<Cpu, std::remove_const_t<T>> values_;
};

} // namespace graft::detail
