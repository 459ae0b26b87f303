// Reads a matrix from a text file. docs/sampler.md lists the accepted forms.
#pragma once

#include <cstddef>
#include <fstream>
#include <string>
#include <vector>

namespace graft::io {

struct Array {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values; // row-major
};

Array read_text_array(const std::string &path);

// Throws, with the system's reason, unless path can be read and is not a directory.
std::ifstream open_for_reading(const std::string &path);

} // namespace graft::io
