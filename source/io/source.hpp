// An array that a problem file gives: in a file, or written out in TOML.
#pragma once

#include "io/array.hpp"
#include "io/toml_table.hpp"

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

namespace graft::io {

struct Source {
  Array array;
  Place place;             // in the problem file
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

  // A size of 0 stands for any. why follows the expected size in the message.
  void require_matrix(size_t rows, size_t columns, const std::string &why) const;
  void require_vector(size_t size, const std::string &why) const;
};

// Notes every file that it reads.
class SourceReader {
public:
  explicit SourceReader(std::vector<std::string> &inputs) : inputs_(inputs) {}

  Source matrix(const Table &table, const std::string &key);
  // One number stands for a whole vector.
  Source vector(const Table &table, const std::string &key, size_t size, const std::string &why);
  // As vector. Its entries may be the infinity open, which is also what a missing key gives.
  Source bounds(const Table &table, const std::string &key, size_t size, const std::string &why,
                double open);
  // A TOML array of them.
  std::vector<Source> matrices(const Table &table, const std::string &key);
  // A file's name, made relative to the problem file.
  std::string path(const Table &table, const std::string &key);

private:
  Source read(const toml::node &node, const Place &place, const std::string &name, double open);
  Source read_vector(const Table &table, const std::string &key, size_t size,
                     const std::string &why, double open);

  std::vector<std::string> &inputs_;
};

} // namespace graft::io
