// Reads numbers that lie side by side in a file, as in raw and .npy files.
#pragma once

#include "io/arrays/storage.hpp"
#include "io/input_file.hpp"

#include <string_view>

namespace graft::io {

struct BinaryType {
  std::string_view code; // NumPy's, such as f8
  std::size_t size;
  void (*convert)(const char *bytes, std::size_t count, bool swaps_bytes, double *values);
};

// Null for a type that cannot be read.
const BinaryType *find_binary_type(std::string_view code);

struct BinaryLayout {
  ArrayShape shape;
  const BinaryType *type = nullptr;
  bool column_major = false;
  bool big_endian = false;

  double bytes() const { return shape.count() * static_cast<double>(type->size); }
};

// The caller compares the layout with the file's size before, and checks the values after.
Array read_binary_array(InputFile &file, std::size_t offset, const BinaryLayout &layout);

} // namespace graft::io
