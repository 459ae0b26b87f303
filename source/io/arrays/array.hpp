// Reads a vector or a matrix from a file. docs/files.md lists the formats.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace graft::io {

// A one-dimensional array is a column. Every value is finite, and there is at least one.
struct Array {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values; // row-major
};

// May throw. It sees a shape that the file's size does not vouch for, before memory is taken.
using ShapeCheck = std::function<void(std::size_t rows, std::size_t columns)>;

// location is a path, or file.h5:/name. The format is told from the content.
Array read_array(
    const std::string &location, const ShapeCheck &check = [](std::size_t, std::size_t) {});

// The file that a location names. An existing file whose name has a colon wins.
std::string file_of(const std::string &location);

struct RawLayout {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::string type; // "float32" or "float64"
  bool column_major = false;
  bool big_endian = false;
};

Array read_raw_array(const std::string &path, const RawLayout &layout);

} // namespace graft::io
