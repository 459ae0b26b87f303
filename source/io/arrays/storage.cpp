#include "io/arrays/storage.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <sys/mman.h>

namespace graft::io {
namespace {

// Faults on small pages would take most of the time of reading a large binary file.
void ask_for_huge_pages(void *start, size_t bytes) {
  constexpr size_t huge_page = size_t{1} << 21;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - (bytes % huge_page), MADV_HUGEPAGE);
}

// In tiles that stay in the cache.
void transpose_square(double *values, size_t n) {
  constexpr size_t tile = 32;
  for (size_t top = 0; top < n; top += tile)
    for (size_t left = 0; left <= top; left += tile)
      for (size_t i = top; i < std::min(top + tile, n); ++i)
        for (size_t j = left; j < std::min(left + tile, i); ++j)
          std::swap(values[i * n + j], values[j * n + i]);
}

// Follows each cycle of the permutation, at the price of one bit per value.
void transpose_rectangle(Array &array) {
  std::vector<bool> is_placed(array.values.size());
  for (size_t start = 0; start < array.values.size(); ++start) {
    double carried = array.values[start];
    for (size_t index = start; !is_placed[start];) {
      index = (index % array.rows * array.columns) + (index / array.rows);
      std::swap(carried, array.values[index]);
      is_placed[index] = true;
    }
  }
}

} // namespace

ArrayShape matrix_shape(std::vector<size_t> dimensions, const FileLocation &place) {
  std::string text;
  for (const size_t size : dimensions)
    text += detail::join(text.empty() ? "" : " x ", size);
  if (std::count(dimensions.begin(), dimensions.end(), 0) != 0)
    throw input_error(place, "expected numbers, but the array is empty (", text, ")");
  while (dimensions.size() > 2) {
    const auto single = std::find(dimensions.begin(), dimensions.end(), 1);
    if (single == dimensions.end())
      throw input_error(place, "the array is ", text, ", expected a vector or a matrix");
    dimensions.erase(single);
  }
  dimensions.resize(2, 1);
  return {dimensions[0], dimensions[1]};
}

std::vector<double> reserve_values(ArrayShape shape, const FileLocation &place) {
  const std::string what = detail::join(shape.rows, " x ", shape.columns, " numbers");
  std::vector<double> values;
  try {
    require_memory<Cpu>(static_cast<double>(bytes_of<double>(shape.rows, shape.columns)), what);
    values.reserve(shape.rows * shape.columns);
  } catch (const Error &error) {
    throw input_error(place, error.what());
  } catch (const std::bad_alloc &) {
    throw input_error(place, what, " need more memory than is left");
  }
  ask_for_huge_pages(values.data(), values.capacity() * sizeof(double));
  return values;
}

Array zero_array(ArrayShape shape, const FileLocation &place) {
  Array array{shape.rows, shape.columns, reserve_values(shape, place)};
  array.values.resize(shape.rows * shape.columns);
  return array;
}

void reorder_from_columns(Array &array) {
  if (array.rows == array.columns)
    transpose_square(array.values.data(), array.rows);
  else if (array.rows > 1 && array.columns > 1)
    transpose_rectangle(array);
}

void require_finite(const Array &array, const FileLocation &place, const char *advice) {
  for (size_t index = 0; index < array.values.size(); ++index)
    if (const double value = array.values[index]; !std::isfinite(value))
      throw input_error(place, "row ", (index / array.columns) + 1, ", column ",
                        (index % array.columns) + 1, " is ", std::isnan(value) ? "NaN" : "infinite",
                        ", expected a finite number", advice);
}

} // namespace graft::io
