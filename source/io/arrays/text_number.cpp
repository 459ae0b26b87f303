#include "io/arrays/text_number.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

namespace graft::io {
namespace {

// The fast way, which GCC has had since version 11. It refuses what overflows or underflows.
std::optional<double> parse_plain([[maybe_unused]] std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size())
    return value;
#endif
  return std::nullopt;
}

std::optional<double> parse_in_c_locale(const std::string &text) {
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  char *end = nullptr;
  const double value = strtod_l(text.c_str(), &end, c_locale);
  if (text.empty() || end != text.c_str() + text.size() || text.find_first_of("xX") < text.size())
    return std::nullopt;
  return value;
}

void respell_for_c(std::string &text) {
  if (text.rfind("\u2212", 0) == 0) // the typeset minus
    text.replace(0, 3, "-");
  std::replace(text.begin(), text.end(), ',', '.');
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  // Fortran drops the letter to make room for an exponent of three digits.
  const size_t sign = text.size() - 4;
  if (text.size() > 5 && (text[sign] == '-' || text[sign] == '+') && text.find('.') < sign &&
      text.find_first_of("eE") == std::string::npos)
    text.insert(sign, 1, 'e');
}

} // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-' && text[1] != '+')
    text.remove_prefix(1);
  if (const std::optional<double> value = parse_plain(text))
    return value;
  thread_local std::string respelt; // keeps its memory from one number to the next
  respelt = text;
  respell_for_c(respelt);
  const std::optional<double> value = parse_plain(respelt);
  return value ? value : parse_in_c_locale(respelt);
}

size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::string excerpt(std::string_view text) {
  std::string start(text.substr(0, 40));
  std::replace_if(
      start.begin(), start.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + start + '"';
}

std::optional<double> NumberReader::read(const Field &field, const FileLocation &place) {
  const std::string_view text = field.text;
  const size_t point = text.find('.'), mark = point < text.size() ? point : text.find(',');
  last_width_ = text.size() - std::min(mark, text.size());
  // Fewer or shorter numbers than these may have been typed, and be alike by chance.
  const Widths &others = down_last_column_.count == 0 ? along_row_ : down_last_column_;
  if (field.ends_file && others.count >= 3 && others.width >= 5 && last_width_ < others.width)
    throw input_error(place, "the file seems cut short: its last number, ", excerpt(text),
                      ", has fewer digits than the others; if it is whole, end the line");
  along_row_.add(last_width_);
  const std::optional<double> value = parse_number(text);
  if (!value || !std::isfinite(*value))
    return std::nullopt;
  has_point_ |= point < text.size();
  if (mark != point) {
    if (first_comma_.empty())
      std::tie(first_comma_, first_place_) = std::tie(text, place);
    const std::string_view digits = trim(text, "+-");
    may_be_thousands_ &= digits[0] > '0' && digits.size() < 8 && last_width_ == 4 &&
                         leading_digits(text.substr(mark + 1)) == 3;
  }
  if (has_point_ && !first_comma_.empty())
    throw input_error(place, "found both points and commas in numbers, expected one decimal mark "
                             "and no thousands separator");
  return value;
}

void NumberReader::require_no_thousands() const {
  if (!first_comma_.empty() && may_be_thousands_)
    throw input_error(first_place_, "the comma in ", excerpt(first_comma_),
                      " may mark decimals or thousands; use decimal points and no grouping");
}

} // namespace graft::io
