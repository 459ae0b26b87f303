// What the array readers share: shapes, memory, order and finiteness.
#pragma once

#include "io/arrays/array.hpp"
#include "io/input_error.hpp"

namespace graft::io {

struct ArrayShape {
  std::size_t rows = 0;
  std::size_t columns = 0;

  // As a double, because a header may claim sizes whose product overflows.
  double count() const { return static_cast<double>(rows) * static_cast<double>(columns); }
};

// One dimension gives a column, and beyond two, those of size 1 are dropped. Refuses an empty
// array.
ArrayShape matrix_shape(std::vector<std::size_t> dimensions, const FileLocation &place);

// Empty, with room for the shape. Refuses what does not fit in memory.
std::vector<double> reserve_values(ArrayShape shape, const FileLocation &place);

Array zero_array(ArrayShape shape, const FileLocation &place);

// Puts values that were read column by column into row-major order, without a second copy.
void reorder_from_columns(Array &array);

void require_finite(const Array &array, const FileLocation &place, const char *advice = "");

} // namespace graft::io
