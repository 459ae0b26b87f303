// Parses a Matrix Market file into entries, for a dense or a sparse matrix to collect.
#pragma once

#include "io/arrays/storage.hpp"
#include "io/arrays/text_fields.hpp"
#include "io/arrays/text_number.hpp"

#include <functional>

namespace graft::io {

bool is_matrix_market(InputFile &file);

class MatrixMarket {
public:
  // Reads the header. The file is large enough for the entries that it claims, but a coordinate
  // file's shape may be anything.
  explicit MatrixMarket(InputFile &file);

  ArrayShape shape() const { return shape_; }
  bool lists_positions() const { return has_indices_; }
  const FileLocation &place() const { return fields_.place(); }

  // Indices start at 0 and values are finite. Both triangles of a symmetric matrix are given.
  // A position may come more than once, and its values are then to be summed.
  using Visitor = std::function<void(std::size_t row, std::size_t column, double value)>;
  void for_each_entry(const Visitor &visit);

private:
  enum class Symmetry : char { general, symmetric, skew };

  void read_banner(InputFile &file);
  void read_sizes(std::size_t file_size);
  Field expect_field(const char *what);
  std::size_t read_size(const char *what);
  std::size_t read_index(const char *what, std::size_t size);
  double read_value();
  void expect_line_end();
  std::size_t first_stored_row(std::size_t column) const;

  TextFields fields_;
  NumberReader numbers_;
  ArrayShape shape_;
  std::size_t stored_entries_ = 0;
  Symmetry symmetry_ = Symmetry::general;
  bool has_indices_ = false, has_values_ = true;
};

} // namespace graft::io
