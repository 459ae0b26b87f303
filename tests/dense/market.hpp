// Reads the rate matrices, for tests and benchmarks.
#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

// A real, general Matrix Market file, row-major: coordinates, or an array of one column.
inline std::vector<double> read_market(const std::string &path) {
  std::ifstream file(path);
  std::string line;
  while (std::getline(file, line) && line[0] == '%') {
  }
  size_t rows = 0;
  size_t columns = 0;
  size_t entries = 0;
  std::istringstream(line) >> rows >> columns >> entries;
  std::vector<double> values(rows * columns);
  for (size_t k = 0; k < (entries != 0 ? entries : rows); ++k) {
    size_t i = k + 1;
    size_t j = 1;
    if (entries != 0)
      file >> i >> j;
    if (file >> line)
      values.at((i - 1) * columns + j - 1) = std::strtod(line.c_str(), nullptr);
  }
  if (!file || values.empty())
    throw std::runtime_error("cannot read " + path);
  return values;
}

} // namespace test
