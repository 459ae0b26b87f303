#include "io/arrays/matrix_market.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>

namespace graft::io {
namespace {

// In lower case, from among the comments that start the file. printf turns %% into %, and such
// files are about.
std::string banner_of(InputFile &file) {
  std::string banner;
  TextFields(file, ' ', [&](std::string_view comment) {
    std::string line(comment.substr(std::min(comment.find_first_not_of('%'), comment.size())));
    for (char &c : line)
      if (c >= 'A' && c <= 'Z')
        c = static_cast<char>(c - 'A' + 'a');
    if (banner.empty() && line.rfind("matrixmarket", 0) == 0)
      banner = line;
  }).next_line();
  return banner;
}

} // namespace

bool is_matrix_market(InputFile &file) { return !banner_of(file).empty(); }

MatrixMarket::MatrixMarket(InputFile &file) : fields_(file, ' ') {
  read_banner(file);
  read_sizes(file.size());
}

void MatrixMarket::read_banner(InputFile &file) {
  std::string mark, object, format, field, symmetry;
  std::istringstream(banner_of(file)) >> mark >> object >> format >> field >> symmetry;
  const auto require = [&](bool holds, const std::string &word, const char *expected) {
    if (!holds)
      throw input_error({file.path(), 1}, "the Matrix Market header has ", excerpt(word),
                        ", expected ", expected);
  };
  has_indices_ = format == "coordinate";
  has_values_ = field != "pattern";
  require(object == "matrix", object, "matrix");
  require(has_indices_ || format == "array", format, "array or coordinate");
  require(field == "real" || field == "double" || field == "integer" ||
              field == "unsigned-integer" || (has_indices_ && !has_values_),
          field, has_indices_ ? "real, integer or pattern" : "real or integer");
  if (symmetry == "symmetric" || symmetry == "hermitian")
    symmetry_ = Symmetry::symmetric;
  else if (symmetry == "skew-symmetric")
    symmetry_ = Symmetry::skew;
  else
    require(symmetry == "general", symmetry, "general, symmetric or skew-symmetric");
}

void MatrixMarket::read_sizes(size_t file_size) {
  if (!fields_.next_line())
    throw input_error(place(), "the file is cut short before the matrix's sizes");
  const size_t rows = read_size("the number of rows");
  shape_ = matrix_shape({rows, read_size("the number of columns")}, place());
  if (symmetry_ != Symmetry::general && rows != shape_.columns)
    throw input_error(place(), "a symmetric matrix must be square, but this is ", rows, " x ",
                      shape_.columns);
  double entries = shape_.count();
  if (has_indices_)
    entries = static_cast<double>(read_size("the number of entries"));
  else if (symmetry_ != Symmetry::general)
    entries = (entries + ((symmetry_ == Symmetry::skew ? -1 : 1) * static_cast<double>(rows))) / 2;
  expect_line_end();
  // An entry takes at least a digit and a line break.
  if (2 * entries > static_cast<double>(file_size))
    throw input_error(place(), std::setprecision(16), entries, " entries cannot lie in ", file_size,
                      " bytes; the file is cut short");
  stored_entries_ = static_cast<size_t>(entries);
}

void MatrixMarket::for_each_entry(const Visitor &visit) {
  size_t row = first_stored_row(0), column = 0;
  bool has_lower = false, has_upper = false;
  for (size_t entry = 0; entry < stored_entries_; ++entry) {
    if (!fields_.next_line())
      throw input_error(place(), "found ", entry, " entries, expected ", stored_entries_,
                        "; the file is cut short");
    if (has_indices_) {
      row = read_index("the row", shape_.rows);
      column = read_index("the column", shape_.columns);
    }
    const double value = has_values_ ? read_value() : 1;
    expect_line_end();
    if (symmetry_ == Symmetry::skew && row == column && value != 0)
      throw input_error(place(), "a skew-symmetric matrix must have zeros on its diagonal");
    visit(row, column, value);
    if (symmetry_ != Symmetry::general && row != column) {
      (row > column ? has_lower : has_upper) = true;
      if (has_lower && has_upper)
        throw input_error(place(), "found entries on both sides of the diagonal; list one "
                                   "triangle, or write general in the header");
      visit(column, row, symmetry_ == Symmetry::skew ? -value : value);
    }
    if (!has_indices_ && ++row == shape_.rows)
      row = first_stored_row(++column);
  }
  if (fields_.next_line())
    throw input_error(place(), "found more than the ", stored_entries_, " entries of the header");
  numbers_.require_no_thousands();
}

// An array file goes column by column, and leaves out what symmetry gives.
size_t MatrixMarket::first_stored_row(size_t column) const {
  if (symmetry_ == Symmetry::general)
    return 0;
  return symmetry_ == Symmetry::skew ? column + 1 : column;
}

Field MatrixMarket::expect_field(const char *what) {
  Field field;
  if (!fields_.next_field(field))
    throw input_error(place(), "expected ", what, ", but the ",
                      fields_.is_at_end() ? "file is cut short" : "line ends");
  return field;
}

size_t MatrixMarket::read_size(const char *what) {
  const std::string_view text = expect_field(what).text;
  size_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size())
    throw input_error(place(), what, " is ", excerpt(text), ", expected a whole number");
  return size;
}

size_t MatrixMarket::read_index(const char *what, size_t size) {
  const size_t index = read_size(what);
  if (index < 1 || index > size)
    throw input_error(place(), what, " is ", index, ", expected 1 to ", size);
  return index - 1;
}

double MatrixMarket::read_value() {
  const Field field = expect_field("a value");
  const std::optional<double> value = numbers_.read(field, place());
  numbers_.end_row();
  if (!value)
    throw input_error(place(), "the value is ", excerpt(field.text), ", expected a finite number");
  return *value;
}

void MatrixMarket::expect_line_end() {
  if (Field extra; fields_.next_field(extra) && extra.text.find('%') != 0)
    throw input_error(place(), "found ", excerpt(extra.text), ", expected the end of the line");
}

} // namespace graft::io
