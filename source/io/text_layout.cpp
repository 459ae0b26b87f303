#include "io/text_layout.hpp"

#include "io/text_number.hpp"

#include <algorithm>

namespace graft::io {
namespace {

size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.find_first_of("+-") == 0 ? 1 : 0);
}

// A number, a slip in one, or a word for a missing one.
bool is_meant_as_number(std::string_view text) {
  for (const std::string_view missing : {"NA", "N/A", "n/a", "None", "null", "NULL"})
    if (text == missing)
      return true;
  return text.find_first_of("0123456789+-.#") == 0 || parse_number(text).has_value();
}

// Such as ----- under a title.
bool is_rule(std::string_view text) {
  return text.size() > 2 && text.find_first_not_of("-+") == std::string_view::npos;
}

struct Headings {
  size_t first_row = 0;
  bool name_two_columns = false; // the last of them is like east,north
};

// A row with a slip in it starts like a number, or is mostly numbers. A title does neither.
Headings pass_headings(InputFile &file) {
  TextFields fields(file, Commas::separate);
  Headings headings;
  while (fields.next_line()) {
    headings.first_row = fields.place().line;
    size_t count = 0, numbers = 0;
    bool starts_with_comma = false;
    for (Field field; fields.next_field(field);) {
      if (field.text.empty())
        continue;
      if (count++ == 0) {
        if (is_meant_as_number(field.text) && !is_rule(field.text))
          return headings;
        starts_with_comma = field.after == Separator::comma;
      }
      numbers += parse_number(field.text).has_value() ? 1 : 0;
    }
    if (2 * numbers > count)
      return headings;
    headings.name_two_columns = count == 2 && starts_with_comma;
  }
  throw input_error({file.path()}, "expected numbers, but found none");
}

// Lines such as 1,5 are a column with decimal commas, or two columns of whole numbers.
class Pairs {
public:
  // False if the two cannot be the parts of one number.
  bool add(std::string_view whole, std::string_view fraction, const Place &place) {
    const std::string_view digits = without_sign(whole);
    const size_t places = leading_digits(fraction);
    if (digits.empty() || leading_digits(digits) < digits.size() || places == 0 ||
        (digits.size() > 1 && digits[0] == '0'))
      return false;
    if (first_.empty()) {
      first_ = detail::join(whole, ',', fraction);
      place_ = place;
    }
    // Nobody writes -0, 05 or 25e-3 as a number of its own.
    has_fraction_ = has_fraction_ || whole == "-0" ||
                    (places > 1 && (fraction[0] == '0' || places < fraction.size()));
    return true;
  }

  void add_single() { ++singles_; }

  Commas meaning(bool names_two_columns) const {
    // One line without a comma may be a ragged row.
    if (has_fraction_ || (singles_ > 1 && !names_two_columns))
      return Commas::are_decimal;
    if (first_.empty() || names_two_columns)
      return Commas::separate;
    throw input_error(place_, excerpt(first_),
                      " may be one number or two; use decimal points for "
                      "one column, or put a space after the comma for two");
  }

private:
  std::string first_;
  Place place_;
  size_t singles_ = 0;
  bool has_fraction_ = false;
};

// Nearly always the first field or two settle it.
Commas find_commas(InputFile &file, const Headings &headings) {
  TextFields fields(file, Commas::separate);
  Pairs pairs;
  while (fields.next_line()) {
    if (fields.place().line < headings.first_row)
      continue;
    std::string whole;
    size_t count = 0;
    for (Field field; fields.next_field(field); ++count) {
      if (field.after == Separator::semicolon)
        return Commas::are_decimal;
      if (field.text.find('.') != std::string_view::npos)
        return Commas::separate;
      if (field.after == Separator::blanks)
        return Commas::are_decimal;
      if (field.is_quoted || field.after == Separator::loose_comma)
        return Commas::separate;
      if (count == 0)
        whole = field.text;
      else if (field.after != Separator::line_end || !pairs.add(whole, field.text, fields.place()))
        return Commas::separate;
    }
    if (count == 1)
      pairs.add_single();
  }
  return pairs.meaning(headings.name_two_columns);
}

} // namespace

TextLayout find_layout(InputFile &file) {
  const Headings headings = pass_headings(file);
  return {headings.first_row, find_commas(file, headings)};
}

bool may_group_thousands(std::string_view number) {
  const std::string_view digits = without_sign(number);
  const size_t comma = leading_digits(digits);
  return comma >= 1 && comma <= 3 && digits[0] != '0' && digits.size() == comma + 4 &&
         leading_digits(digits.substr(comma + 1)) == 3;
}

} // namespace graft::io
