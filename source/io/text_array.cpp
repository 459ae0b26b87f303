#include "io/text_array.hpp"

#include "io/input_error.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string_view>

namespace graft::io {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t\r\f";

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// A space stands for any run of blanks.
char find_separator(std::string_view line) {
  if (line.find(';') != std::string_view::npos)
    return ';';
  return line.find(',') != std::string_view::npos ? ',' : ' ';
}

// Spreadsheets quote fields, and pad short rows with separators.
void split(std::string_view line, char separator, Fields &fields) {
  fields.clear();
  const std::string_view ends = separator == ' ' ? blanks : std::string_view(&separator, 1);
  while (!line.empty()) {
    const size_t end = std::min(line.find_first_of(ends), line.size());
    if (end > 0 || separator != ' ')
      fields.push_back(trim(line.substr(0, end), " \t\r\""));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty())
    fields.pop_back();
}

// Takes Fortran's 1.0D-03, and a decimal comma, which only a field between semicolons can hold.
std::optional<double> parse_number(std::string_view field) {
  std::string text(field);
  for (char &c : text)
    c = c == ',' ? '.' : (c == 'D' || c == 'd') ? 'e' : c;
  char *end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size())
    return std::nullopt;
  return value;
}

// A title or column names. A row with a slip in it starts like a number, or is mostly numbers.
bool is_heading(const Fields &fields) {
  const size_t numbers = std::count_if(fields.begin(), fields.end(), [](std::string_view field) {
    return parse_number(field).has_value();
  });
  return fields[0].find_first_of("0123456789+-.") != 0 && !parse_number(fields[0]) &&
         2 * numbers <= fields.size();
}

double to_entry(std::string_view field, size_t column, const Place &place) {
  const std::optional<double> value = parse_number(field);
  if (value && std::isfinite(*value))
    return *value;
  const bool has_blank = field.find_first_of(blanks) != std::string_view::npos;
  throw input_error(
      place, "column ", column + 1, " is \"", field.substr(0, 40), "\", expected a finite number",
      has_blank ? " (use one kind of separator; decimal commas need semicolons)" : "");
}

void require_text(std::string_view line, const Place &place) {
  if (line.find('\0') != std::string_view::npos || line.substr(0, 4) == "\x89HDF")
    throw input_error({place.path},
                      "expected numbers as ASCII or UTF-8 text, but the file is binary "
                      "(such as HDF5 or .npy) or UTF-16");
  if (place.line == 1 && line.substr(0, 14) == "%%MatrixMarket")
    throw input_error(place, "expected a plain table of numbers, but the file is Matrix Market");
  if (trim(line, blanks).find('\r') != std::string_view::npos)
    throw input_error(place, "expected lines that end in LF or CRLF, but found a lone CR");
}

std::string_view content_of(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.substr(0, 3) == byte_order_mark)
    line.remove_prefix(3);
  line = trim(line.substr(0, line.find('#')), blanks);
  return line.find_first_of("%!") == 0 ? "" : line;
}

} // namespace

std::ifstream open_for_reading(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path))
    throw input_error({path}, "cannot read: ", std::strerror(file ? EISDIR : errno));
  return file;
}

Array read_text_array(const std::string &path) {
  std::ifstream file = open_for_reading(path);
  Array array;
  Place place{path};
  size_t first_line = 0;
  Fields fields;
  for (std::string line; std::getline(file, line);) {
    ++place.line;
    require_text(line, place);
    const std::string_view content = content_of(line);
    split(content, find_separator(content), fields);
    if (fields.empty() || (array.rows == 0 && is_heading(fields)))
      continue;
    for (size_t column = 0; column < fields.size(); ++column)
      array.values.push_back(to_entry(fields[column], column, place));
    if (array.rows++ == 0) {
      array.columns = fields.size();
      first_line = place.line;
    } else if (fields.size() != array.columns) {
      throw input_error(place, "found ", fields.size(), " numbers, expected ", array.columns,
                        " as on line ", first_line);
    }
  }
  if (file.bad())
    throw input_error(place, "cannot read: ", std::strerror(errno));
  if (array.rows == 0)
    throw input_error({path}, "expected numbers, but found none");
  return array;
}

} // namespace graft::io
