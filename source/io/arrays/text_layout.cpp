#include "io/arrays/text_layout.hpp"

#include "io/arrays/text_number.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace graft::io {
namespace {

bool has(std::string_view text, std::string_view any) {
  return text.find_first_of(any) < text.size();
}

// The first line of numbers settles it, unless that is like 1,5, which may be one number or two.
char find_separator(InputFile &file) {
  std::string heading;
  std::optional<Error> doubt;
  size_t singles = 0;
  for (TextFields fields(file, '\t'); fields.next_line();) {
    std::string_view line = fields.line();
    line = trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))), " ");
    if (leading_digits(trim(line, " \t\",;+-.\u2212")) == 0) {
      heading = line;
      continue;
    }
    // The word with the first comma, and what follows that comma.
    const size_t comma = std::min(line.find(','), line.size());
    const size_t start = line.find_last_of(" \t", comma) + 1;
    const std::string_view word = line.substr(start, line.find_first_of(" \t", comma) - start);
    const std::string_view fraction = word.substr(std::min(comma + 1 - start, word.size()));
    const size_t digits = leading_digits(fraction);
    if (has(line, ";"))
      return ';';
    if (has(line, ",") && (trim(word).find(',') == 0 || digits == 0 || !parse_number(trim(word))))
      return ',';
    if (has(line, " \t.\""))
      return has(has(trim(line), " ") ? trim(line) : line, "\t") ? '\t' : ' ';
    const size_t second_name = heading.find(',') + 1; // as in east,north
    if (digits != 0 && second_name != 0 && heading[second_name] > ' ')
      return ',';
    // Nobody writes -0, 05 or 25e-3 as a number of its own. One line without a comma may be ragged.
    const bool is_fraction = digits > 1 && (fraction[0] == '0' || digits < fraction.size());
    if (is_fraction || word.rfind("-0,", 0) == 0 || (digits == 0 && ++singles > 1))
      return ' ';
    if (digits != 0 && !doubt)
      doubt = input_error(fields.place(), excerpt(word), " may be one number or two; use decimal",
                          " points for one column, or put a space after the comma for two");
  }
  if (doubt)
    throw Error(*doubt);
  for (const char separator : {';', '\t', ','}) // the rows start with words
    if (singles == 0 && heading.find(separator) < heading.size())
      return separator;
  return ' ';
}

// A value is a number, a damaged one such as <0.01, O.5 or "about 1.5", or a missing one.
enum Kind : char { word, value, punctuation };

Kind kind_of(std::string_view text) {
  // Beyond ASCII, these first bytes leave out the signs, such as ± and ≤.
  const auto is_letter = [](unsigned char c) {
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
  };
  const size_t letter = std::find_if(text.begin(), text.end(), is_letter) - text.begin();
  constexpr std::array missing{"NA",   "<NA>", "N/A",     "n/a",  "n.a.",  "n.d.", "ND",   "None",
                               "null", "NULL", "missing", "TRUE", "FALSE", "True", "False"};
  const std::string_view end = text.substr(text.find('.') == 1 ? 1 : text.rfind(' ') + 1);
  if (has(text.substr(0, letter), "0123456789#") || parse_number(text) ||
      (has(end, ".,") && parse_number(end)) ||
      std::find(missing.begin(), missing.end(), text) != missing.end())
    return value;
  return letter < text.size() ? word : punctuation;
}

// Among other words these are names, as in na,k,ca.
bool may_be_missing(std::string_view word) {
  constexpr std::array marks{"na",  "nd",   "N.A.", "N.D.",    "NaT",     "none", "NONE",
                             "nil", "Null", "true", "Missing", "MISSING", "false"};
  return std::find(marks.begin(), marks.end(), word) != marks.end() || word.rfind("Err:", 0) == 0;
}

bool is_whole(const std::string &text) {
  return !text.empty() && leading_digits(text) == text.size();
}

struct Line {
  size_t number = 0;
  std::string first;             // of its cells that are not empty
  std::array<size_t, 3> count{}; // of those, by kind
  size_t unnamed = 0;            // the empty ones before the first
  bool quotes_label = false;     // "a" 1.5
  bool has_space = false;
  bool has_decimals = true; // in every cell but the first
  bool is_numbering = true; // ,0,1

  size_t cells() const { return count[word] + count[value] + count[punctuation]; }
  // Whether it has a name for each cell of the row, after that many labels.
  bool heads(const Line &row, size_t labels) const {
    return number != 0 && row.unnamed == 0 && cells() + labels == row.cells();
  }
};

// Its number is 0 at the end of the file. A row that needs no header may be the whole file.
Line read_line(TextFields &fields, bool stops_at_value) {
  Line line;
  line.number = fields.next_line() ? fields.place().line : 0;
  line.has_space = has(trim(fields.line()), " ");
  bool is_quoted = false, has_names = false;
  for (Field field; fields.next_field(field);) {
    line.unnamed += field.text.empty() && line.cells() == 0 ? 1 : 0;
    if (field.text.empty())
      continue;
    if (line.cells() == 0)
      std::tie(line.first, is_quoted) = std::tie(field.text, field.is_quoted);
    line.quotes_label = is_quoted && !field.is_quoted;
    line.is_numbering &= line.unnamed != 0 && field.text == std::to_string(line.cells());
    line.has_decimals &= line.cells() == 0 || has(field.text, ".,eE");
    const Kind kind = kind_of(field.text);
    ++line.count[kind];
    has_names |= kind == word && !may_be_missing(field.text);
    if (stops_at_value && line.count[value] == line.cells() && line.unnamed == 0 && !is_quoted)
      break;
  }
  if (!has_names)
    line.count[value] += std::exchange(line.count[word], 0);
  return line;
}

bool may_be_damaged_row(const Line &line, const Line &row) {
  if (line.count[word] == 0) // unless it underlines a heading
    return line.first.size() < 4 || !trim(line.first, "-=_+| ").empty() ||
           (line.number == 1 && line.cells() == row.cells());
  const bool may_be_label = line.count[word] < 3 || row.count[word] != 0;
  return line.cells() == row.cells() || (line.count[value] >= row.count[value] && may_be_label);
}

// A word or a date.
bool is_name(const std::string &label) {
  return kind_of(label) == word || (label.size() >= 10 && label[4] == '-' && label[7] == '-');
}

// The columns of the index, told from the first row and the start of the second.
size_t count_labels(const Line &header, const Line &row, const std::string &second, char separator,
                    const std::string &path) {
  const bool counts = (row.first == "0" && second == "1") || (row.first == "1" && second == "2");
  const bool has_names = is_name(row.first) && is_name(second) && row.cells() > 1;
  // As the index of a table whose rows were sorted or filtered does.
  const bool stands_out = is_whole(row.first) && row.first != second && row.has_decimals;
  const char *doubt = "this may be a title, or a header above an index; start it with # or with an "
                      "empty cell, as in ,a,b";
  if (header.unnamed != 0 && row.unnamed == 0) {
    const bool lacks_end = counts && row.cells() < header.unnamed + header.cells();
    if (lacks_end && separator == '\t') // which may only indent the header
      throw input_error({path, header.number}, doubt);
    const bool is_index = counts || has_names || (stands_out && header.cells() > 1);
    if (lacks_end || header.heads(row, header.unnamed))
      return !header.is_numbering || is_index ? header.unnamed : 0;
  }
  if (header.heads(row, 1)) {
    const bool is_header = header.cells() > 1 && !header.has_space;
    if (row.quotes_label || has_names || (counts && is_header))
      return 1;
    if (counts || (is_header && is_whole(row.first)) || (stands_out && is_whole(second)))
      throw input_error({path, header.number}, doubt);
  }
  const bool says_index = counts && (header.first == "index" || header.first == "Unnamed: 0");
  const bool is_quoted = row.quotes_label && (has_names || is_whole(row.first));
  if (header.heads(row, 0))
    return has_names || says_index ? 1 : 0;
  if (is_quoted && !counts && !has_names && !stands_out)
    throw input_error({path, row.number}, "the quoted column may be an index or data; remove it, "
                                          "or its quotes");
  return is_quoted ? 1 : 0;
}

} // namespace

TextLayout find_layout(InputFile &file) {
  const char separator = find_separator(file);
  TextFields fields(file, separator);
  Line header, title, row; // a title has values too, or no words
  while ((row = read_line(fields, header.number + title.number == 0)).number != 0) {
    const size_t words = row.count[word], values = row.count[value];
    const bool is_header =
        words != 0 ? values == 0 : values != 0 && row.is_numbering && header.unnamed == 0;
    const bool is_headed = separator != ' ' && header.heads(row, header.unnamed);
    if (is_header ? is_headed && header.unnamed != 0
                  : is_headed || kind_of(row.first) == value || values > words || row.quotes_label)
      break;
    (is_header ? header : title) = row;
  }
  if (row.number == 0)
    throw input_error({file.path()}, "expected numbers, but found none");
  if (title.number > header.number && may_be_damaged_row(title, row))
    return {separator, title.number};
  const size_t labels =
      count_labels(header, row, read_line(fields, true).first, separator, file.path());
  if (labels == 0 && header.count[value] != 0) // ,0,1 was a row
    return {separator, header.number};
  return {separator, row.number, header.cells(), labels};
}

} // namespace graft::io
