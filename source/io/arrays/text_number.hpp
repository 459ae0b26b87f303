// Numbers as text, whatever the C locale.
#pragma once

#include "io/arrays/text_fields.hpp"

#include <optional>

namespace graft::io {

// Also takes a decimal comma, a leading +, and Fortran's 1.0D-03 and 1.0-100. May be NaN or
// infinite.
std::optional<double> parse_number(std::string_view text);

std::size_t leading_digits(std::string_view text);

// In quotes, short and printable, for a message.
std::string excerpt(std::string_view text);

// Reads the numbers of one file, and refuses what only their comparison shows: thousands
// separators, and a last number that has lost its end.
class NumberReader {
public:
  // Nothing, unless it is finite.
  std::optional<double> read(const Field &field, const FileLocation &place);
  void end_row() { down_last_column_.add(last_width_); }
  void require_no_thousands() const;

private:
  struct Widths {
    std::size_t count = 0, width = 0; // from the decimal mark on, or 0 if it varies
    void add(std::size_t next) { width = count++ == 0 || next == width ? next : 0; }
  };

  Widths along_row_, down_last_column_;
  std::size_t last_width_ = 0;
  std::string first_comma_;
  FileLocation first_place_;
  bool has_point_ = false, may_be_thousands_ = true;
};

} // namespace graft::io
