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

constexpr std::string_view blanks = " \t\f";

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
      fields.push_back(trim(line.substr(0, end), " \t\""));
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
  return fields[0].find_first_of("0123456789+-.#") != 0 && !parse_number(fields[0]) &&
         2 * numbers <= fields.size();
}

bool counts_from_zero(const Fields &fields) {
  for (size_t column = 0; column < fields.size(); ++column)
    if (fields[column] != std::to_string(column))
      return false;
  return true;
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

// MSVC's 1.#INF and a spreadsheet's #N/A or #DIV/0! are bad values, not comments.
size_t find_comment(std::string_view line) {
  const size_t hash = line.find('#');
  if (hash == std::string_view::npos || (hash > 0 && blanks.find(line[hash - 1]) == blanks.npos))
    return std::string_view::npos;
  for (const std::string_view error :
       {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
    if (line.substr(hash, error.size()) == error)
      return std::string_view::npos;
  return hash;
}

std::string_view content_of(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.substr(0, 3) == byte_order_mark)
    line.remove_prefix(3);
  line = trim(line.substr(0, find_comment(line)), blanks);
  return line.find_first_of("%!") == 0 ? "" : line;
}

class Reader {
public:
  explicit Reader(const std::string &path) : place_{path} {}

  void add_line(std::string_view line) {
    ++place_.line;
    require_text(line);
    const std::string_view content = content_of(line);
    const char separator = find_separator(content);
    split(content, separator, fields_);
    if (fields_.empty() || (array_.rows == 0 && is_heading(fields_)))
      return;
    for (size_t column = 0; column < fields_.size(); ++column)
      array_.values.push_back(to_entry(fields_[column], column, place_));
    require_one_decimal_mark(content, separator);
    if (array_.rows++ == 0) {
      array_.columns = fields_.size();
      first_line_ = place_.line;
      may_be_numbered_ = place_.line == 1 && separator != ' ' && counts_from_zero(fields_);
    } else if (fields_.size() != array_.columns) {
      throw input_error(place_, "found ", fields_.size(), " numbers, expected ", array_.columns,
                        " as on line ", first_line_);
    }
  }

  Array finish() {
    if (array_.rows == 0)
      throw input_error({place_.path}, "expected numbers, but found none");
    if (may_be_numbered_ && (has_point_ || has_comma_))
      throw input_error({place_.path, 1}, "0, 1, ... may be column numbers, as pandas writes them; "
                                          "remove the line, or write 0.0 if it is data");
    return std::move(array_);
  }

private:
  void require_text(std::string_view line) const {
    if (line.find('\0') != std::string_view::npos || line.substr(0, 4) == "\x89HDF")
      throw input_error({place_.path}, "expected numbers as ASCII or UTF-8 text, but the file is "
                                       "binary (such as HDF5 or .npy) or UTF-16");
    if (line.substr(0, 14) == "%%MatrixMarket")
      throw input_error(place_, "expected a plain table of numbers, but the file is Matrix Market");
  }

  // Beside a decimal comma, 1.200 may be twelve hundred.
  void require_one_decimal_mark(std::string_view content, char separator) {
    has_point_ = has_point_ || content.find('.') != std::string_view::npos;
    has_comma_ = has_comma_ || (separator == ';' && content.find(',') != std::string_view::npos);
    if (has_point_ && has_comma_)
      throw input_error(place_, "found both points and commas in numbers, expected one decimal "
                                "mark and no thousands separator");
  }

  Array array_;
  Place place_;
  Fields fields_;
  size_t first_line_ = 0;
  bool may_be_numbered_ = false, has_point_ = false, has_comma_ = false;
};

} // namespace

std::ifstream open_for_reading(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path))
    throw input_error({path}, "cannot read: ", std::strerror(file ? EISDIR : errno));
  return file;
}

Array read_text_array(const std::string &path) {
  std::ifstream file = open_for_reading(path);
  Reader reader(path);
  for (std::string text; std::getline(file, text);) {
    // A CR ends a line too, whether or not an LF follows.
    std::string_view rest = text;
    do {
      const size_t end = std::min(rest.find('\r'), rest.size());
      reader.add_line(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    } while (!rest.empty());
  }
  if (file.bad())
    throw input_error({path}, "cannot read: ", std::strerror(errno));
  return reader.finish();
}

} // namespace graft::io
