// Samples on their way to another rank or to a file. On the executor a sample is a column of
// several arrays, and on the host it is one row with all their entries.
#pragma once

#include "core/arrays.hpp"

#include <algorithm>

namespace graft {

inline size_t row_width(const std::vector<Matrix> &arrays) {
  size_t width = 0;
  for (const Matrix &array : arrays)
    width += array.rows;
  return width;
}

template <class Exec>
class SampleRows {
public:
  explicit SampleRows(Exec &exec) : exec_(exec) {}

  // Row j is column columns[j], or column j if that list on the executor is null.
  void read(const std::vector<Matrix> &arrays, const size_t *columns, Matrix rows) {
    for (size_t first = 0; first < rows.rows; first += batch) {
      const Matrix staged = staged_.matrix(std::min(batch, rows.rows - first), rows.columns);
      size_t offset = 0;
      for (const Matrix array : arrays) {
        exec_.for_each(staged.rows, array.rows, [=] GRAFT_HOST_DEVICE(size_t j, size_t i) {
          staged(j, offset + i) = array(i, columns != nullptr ? columns[first + j] : first + j);
        });
        offset += array.rows;
      }
      exec_.copy(staged, rows.block(first, 0, staged.rows, rows.columns));
      exec_.synchronize();
    }
  }

  // Row j becomes column first_column + j.
  void write(ConstMatrix rows, const std::vector<Matrix> &arrays, size_t first_column = 0) {
    for (size_t first = 0; first < rows.rows; first += batch) {
      const size_t count = std::min(batch, rows.rows - first);
      const ConstMatrix staged = load(exec_, staged_, rows.block(first, 0, count, rows.columns));
      size_t offset = 0;
      for (const Matrix array : arrays) {
        transpose(exec_, staged.block(0, offset, count, array.rows),
                  array.block(0, first_column + first, array.rows, count));
        offset += array.rows;
      }
      exec_.synchronize();
    }
  }

private:
  static constexpr size_t batch = std::min<size_t>(Exec::batch, 4096);

  Exec &exec_;
  Buffer<Exec> staged_;
};

} // namespace graft
