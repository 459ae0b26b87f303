// An array that a problem file gives: in a file, or written out in TOML.
#pragma once

#include "io/arrays/array.hpp"
#include "io/problem/input.hpp"
#include "io/problem/toml_table.hpp"

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

namespace graft::io {

struct ArraySource {
  Array array;
  FileLocation place;      // in the problem file
  std::string description; // such as: green (dir/green.txt)

  gsl_matrix matrix() const {
    return gsl_matrix_const_view_array(array.values.data(), array.rows, array.columns).matrix;
  }
  gsl_vector vector() const {
    return gsl_vector_const_view_array(array.values.data(), array.values.size()).vector;
  }

  template <class... Parts>
  Error error(const Parts &...cause) const {
    return input_error(place, description, ": ", cause...);
  }
};

// Notes every file that it reads. A size of 0 stands for any, and in a message, why follows the
// expected size.
class SourceReader {
public:
  explicit SourceReader(std::vector<Input> &inputs) : inputs_(inputs) {}

  ArraySource matrix(const TomlTable &table, const std::string &key, size_t rows, size_t columns,
                     const std::string &why);
  // One number stands for a whole vector, unless is_strict.
  ArraySource vector(const TomlTable &table, const std::string &key, size_t size,
                     const std::string &why, bool is_strict = false);
  // As vector. Its entries may be the infinity open, which is also what a missing key gives.
  ArraySource bounds(const TomlTable &table, const std::string &key, size_t size,
                     const std::string &why, double open);
  // A TOML array of them.
  std::vector<ArraySource> matrices(const TomlTable &table, const std::string &key, size_t rows,
                                    size_t columns, const std::string &why);
  // A file's name, made relative to the problem file.
  std::string path(const TomlTable &table, const std::string &key);

private:
  // Says what is wrong with a shape, or gives "".
  using Objection = std::function<std::string(size_t rows, size_t columns)>;

  ArraySource read(const toml::node &node, const FileLocation &place, const std::string &name,
                   double open, const Objection &objection);
  ArraySource read_vector(const TomlTable &table, const std::string &key, size_t size,
                          const std::string &why, double open, bool is_strict);

  std::vector<Input> &inputs_;
};

} // namespace graft::io
