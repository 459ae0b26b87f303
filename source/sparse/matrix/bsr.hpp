// The library's sparse matrix, and the ways to make one. With blocks of 1 it is compressed rows,
// which multigrid and the direct solver read in place.
#pragma once

#include "sparse/matrix/csr.hpp"
#include "sparse/matrix/host_array.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>

namespace graft {

constexpr int largest_block_size = 256;

struct BsrShape {
  std::size_t rows, columns;
  int block;

  std::size_t block_rows() const { return (rows + block - 1) / block; }
  std::size_t block_columns() const { return (columns + block - 1) / block; }
  std::size_t block_area() const { return static_cast<std::size_t>(block) * block; }
};

// The blocks are column-major, so a block row is one dense column-major panel. They ascend along a
// row, and hold zeros beyond the matrix's edge.
template <class T>
struct Bsr : BsrShape {
  HostArray<std::int64_t> starts{};
  HostArray<int> indices{};
  Buffer<Cpu, T> values{};

  T *block_at(std::int64_t k) const { return values.data() + k * block_area(); }

  // For blocks of 1.
  CsrView<T> rows_view() const {
    return {rows, columns, starts.data(), indices.data(), values.data()};
  }

  // The number of the row's first block in this column or right of it.
  std::int64_t find(std::size_t block_row, int block_column) const {
    return std::lower_bound(indices.begin() + starts[block_row],
                            indices.begin() + starts[block_row + 1], block_column) -
           indices.begin();
  }
};

template <class T>
using SharedBsr = std::shared_ptr<const Bsr<T>>;

// list(block_row, add) calls add(block_column) for the row's blocks, in any order and with repeats.
// fill(a, block_row) then adds to their values, which are zero. Both run in several threads.
template <class T, class List, class Fill>
Bsr<T> assemble(BsrShape shape, int threads, List list, Fill fill) {
  const std::size_t rows = shape.block_rows();
  const auto for_each_row = [&](auto visit) {
    const auto parts = static_cast<int>(std::min<std::size_t>(threads, shape.rows / 8192 + 1));
    Cpu::run_in_parts(rows, parts, [&](std::size_t first, std::size_t last) {
      std::vector<int> found;
      for (std::size_t row = first; row < last; ++row) {
        found.clear();
        list(row, [&](int column) {
          if (found.empty() || found.back() != column)
            found.push_back(column);
        });
        if (!std::is_sorted(found.begin(), found.end()))
          std::sort(found.begin(), found.end());
        found.erase(std::unique(found.begin(), found.end()), found.end());
        visit(row, found);
      }
    });
  };
  Bsr<T> a{shape, HostArray<std::int64_t>(rows + 1, 0)};
  for_each_row([&](std::size_t row, const std::vector<int> &found) {
    a.starts[row + 1] = static_cast<std::int64_t>(found.size());
  });
  std::partial_sum(a.starts.begin(), a.starts.end(), a.starts.begin());
  const auto blocks = static_cast<std::size_t>(a.starts.back());
  require_memory<Cpu>(static_cast<double>(blocks) *
                          static_cast<double>(a.block_area() * sizeof(T) + sizeof(int)),
                      blocks, " blocks of size ", a.block);
  a.indices.resize(blocks);
  a.values.matrix(blocks, a.block_area());
  for_each_row([&](std::size_t row, const std::vector<int> &found) {
    std::copy(found.begin(), found.end(), a.indices.begin() + a.starts[row]);
    std::fill(a.block_at(a.starts[row]), a.block_at(a.starts[row + 1]), T{});
    fill(a, row);
  });
  return a;
}

// Some blocks of a. source(block_row) gives the range of those that a row of the result takes.
template <class T, class Source>
Bsr<T> select_blocks(const Bsr<T> &a, BsrShape shape, int threads, Source source) {
  return assemble<T>(
      shape, threads,
      [&](std::size_t row, auto add) {
        const auto [first, last] = source(row);
        std::for_each(a.indices.begin() + first, a.indices.begin() + last, add);
      },
      [&](Bsr<T> &part, std::size_t row) {
        const auto [first, last] = source(row);
        std::copy(a.block_at(first), a.block_at(last), part.block_at(part.starts[row]));
      });
}

// The size that stores the fewest bytes, judged from evenly spaced rows if there are many.
template <class T>
int detect_block_size(const CsrView<T> &csr, std::size_t sampled_entries = 100000);

// These two refuse an entry that is not finite. Their indices have been checked.
template <class T>
Bsr<T> to_bsr(const CsrView<T> &csr, int block, int threads);
// Here the view's values are row-major blocks, which its starts and indices count.
template <class T>
Bsr<T> copy_blocks(const CsrView<T> &blocks, int block, int threads);

// With blocks of 1, and without the zeros that filled the larger ones, except on the diagonal.
template <class To, class T>
Bsr<To> unblock(const Bsr<T> &a, int threads) {
  const auto size = static_cast<std::size_t>(a.block);
  const auto for_each_entry = [&](std::size_t i, auto visit) {
    for (std::int64_t k = a.starts[i / size]; k < a.starts[i / size + 1]; ++k) {
      const T *row = a.block_at(k) + i % size;
      for (std::size_t j = 0, column = a.indices[k] * size; j < size; ++j, ++column)
        if (row[j * size] != 0 || column == i)
          visit(static_cast<int>(column), row[j * size]);
    }
  };
  return assemble<To>(
      {a.rows, a.columns, 1}, threads,
      [&](std::size_t i, auto add) { for_each_entry(i, [&](int j, T /*value*/) { add(j); }); },
      [&](Bsr<To> &rows, std::size_t i) {
        To *next = rows.block_at(rows.starts[i]);
        for_each_entry(i, [&](int /*j*/, T value) { *next++ = value; });
      });
}

template <class T>
Bsr<T> transpose(const Bsr<T> &a, int threads);

} // namespace graft
