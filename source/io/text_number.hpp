// Numbers as text, whatever the C locale.
#pragma once

#include "io/input_error.hpp"

#include <optional>
#include <string_view>

namespace graft::io {

// Also takes a decimal comma, a leading +, and Fortran's 1.0D-03 and 1.0-100. May be NaN or
// infinite.
std::optional<double> parse_number(std::string_view text);

// In quotes, short and printable, for a message.
std::string excerpt(std::string_view text);

// A file that ends without a line break may have lost the end of its last number. That can be told
// when the numbers before it were all printed to the same many digits.
class PrintedWidth {
public:
  void add(std::string_view number);
  void require_whole(std::string_view last_number, const Place &place) const;

private:
  std::size_t count_ = 0;
  std::size_t width_ = 0; // from the decimal mark on, or 0 if it varies
};

} // namespace graft::io
