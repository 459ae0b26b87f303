#include "io/text_number.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdlib>

namespace graft::io {
namespace {

// The fast way, which GCC has had since version 11. It refuses what overflows or underflows.
std::optional<double> parse_plain([[maybe_unused]] std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const char *const first = text.data(), *const last = first + text.size();
  if (const auto [end, error] = std::from_chars(first, last, value);
      error == std::errc() && end == last)
    return value;
#endif
  return std::nullopt;
}

std::optional<double> parse_in_c_locale(const std::string &text) {
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  char *end = nullptr;
  const double value = strtod_l(text.c_str(), &end, c_locale);
  if (text.empty() || end != text.c_str() + text.size())
    return std::nullopt;
  return value;
}

void respell_for_c(std::string &text) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  if (text.rfind(typeset_minus, 0) == 0)
    text.replace(0, typeset_minus.size(), 1, '-');
  for (char &c : text) {
    if (c == ',')
      c = '.';
    else if (c == 'D' || c == 'd')
      c = 'e';
  }
  // Fortran drops the letter to make room for an exponent of three digits.
  const size_t sign = text.size() - 4;
  if (text.size() > 5 && (text[sign] == '-' || text[sign] == '+') && text.find('.') < sign &&
      text.find_first_of("eE") == std::string::npos)
    text.insert(sign, 1, 'e');
}

size_t width_of(std::string_view number) {
  return number.size() - std::min({number.find('.'), number.find(','), number.size()});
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
  if (const std::optional<double> value = parse_plain(respelt))
    return value;
  return parse_in_c_locale(respelt);
}

std::string excerpt(std::string_view text) {
  std::string start(text.substr(0, 40));
  std::replace_if(
      start.begin(), start.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + start + '"';
}

void PrintedWidth::add(std::string_view number) {
  if (count_++ == 0)
    width_ = width_of(number);
  else if (width_ != 0 && width_ != width_of(number))
    width_ = 0;
}

void PrintedWidth::require_whole(std::string_view last_number, const Place &place) const {
  // Fewer or shorter numbers than these may have been typed, and be alike by chance.
  if (count_ >= 3 && width_ >= 5 && width_of(last_number) < width_)
    throw input_error(place, "the file seems cut short: its last number, ", excerpt(last_number),
                      ", has fewer digits than the others; if it is whole, end the line");
}

} // namespace graft::io
