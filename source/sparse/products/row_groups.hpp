// Sparse rows for the CPU, in groups of equal length. A group needs no row starts, and its loops
// end where the processor expects them to.
#pragma once

#include "sparse/products/prefetch.hpp"

#include <cstdint>
#include <vector>

namespace graft {

// Rows are reordered only within a window, whose part of each vector stays in cache.
constexpr std::size_t window_rows = 4096;

template <class T>
class RowGroups {
public:
  // Ranks are taken in ascending order, and the rows of one rank in any. The columns ascend.
  struct Row {
    int number, rank, length;
    const int *columns;
    const T *values;
  };

  // The rows' numbers are below first_row + window_rows.
  void add_window(std::size_t first_row, const std::vector<Row> &rows);
  // Must follow the last window.
  void close();

  std::size_t windows() const { return windows_.size(); }

  // Calls finish(row, the row times x) for each row of a window. finish may write to x, but
  // fetching x early pays only if it does not.
  template <bool fetches_x, class Finish>
  void multiply(std::size_t window, const T *x, Finish finish) const {
    const Window &w = windows_[window];
    Reader reader{w.first_row, rows_.data() + w.row, values_.data() + w.value, x + w.first_row};
    const std::int16_t *near = near_.data() + w.near;
    const int *far = far_.data() + w.far;
    for (std::size_t k = w.first_group; k < w.last_group; ++k) {
      if (const Group group = groups_[k]; group.is_near)
        reader.template read<false>(group, near, finish);
      else
        reader.template read<fetches_x>(group, far, finish);
    }
  }

private:
  static constexpr int entries_ahead = 64;

  struct Group {
    int length;
    std::uint16_t rows;
    bool is_near; // whether its columns, counted from the window's first row, fit in 16 bits
  };

  // Where it starts in each array.
  struct Window {
    std::size_t first_row, row, value, near, far, first_group, last_group;
  };

  struct Reader {
    std::size_t first_row;
    const std::uint16_t *rows;
    const T *values, *x;

    // Odd is the length modulo 4, so that short rows have no loop at all.
    template <bool fetches_x, int Odd = 3, class Offset, class Finish>
    void read(Group group, const Offset *&offsets, Finish finish) {
      if constexpr (Odd != 0) {
        if (group.length % 4 != Odd)
          return read<fetches_x, Odd - 1>(group, offsets, finish);
      }
      const auto term = [&](std::ptrdiff_t k) {
        if constexpr (fetches_x)
          __builtin_prefetch(x + offsets[k + entries_ahead]);
        return values[k] * x[offsets[k]];
      };
      for (const std::uint16_t *end = rows + group.rows; rows != end; ++rows) {
        prefetch_stream(values);
        prefetch_stream<1024>(offsets);
        T sum = 0;
        for (int k = 0; k < Odd; ++k)
          sum = k == 0 ? term(k) : sum + term(k);
        for (std::ptrdiff_t k = Odd; k < group.length; k += 4) {
          prefetch_stream(values + k);
          sum += term(k) + term(k + 1) + term(k + 2) + term(k + 3);
        }
        finish(first_row + *rows, sum);
        values += group.length;
        offsets += group.length;
      }
    }
  };

  std::vector<Window> windows_;
  std::vector<Group> groups_;
  std::vector<std::uint16_t> rows_; // counted from the window's first
  std::vector<T> values_;
  std::vector<std::int16_t> near_;
  std::vector<int> far_;
};

} // namespace graft
