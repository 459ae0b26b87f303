#include "io/text_array.hpp"

#include "io/array_storage.hpp"
#include "io/text_layout.hpp"
#include "io/text_number.hpp"

#include <cmath>

namespace graft::io {
namespace {

// At least as many as there are numbers. Room for them is taken once, because a vector that grows
// holds two copies for a moment.
size_t count_words(InputFile &file, Commas commas) {
  const char comma = commas == Commas::separate ? ',' : ';';
  // Arithmetic, without branches, so that the loop is vectorised.
  const auto is_gap = [comma](char c) {
    return static_cast<int>(static_cast<unsigned char>(c) <= ' ') | static_cast<int>(c == ';') |
           static_cast<int>(c == comma);
  };
  TextStream stream(file);
  size_t count = 1;
  for (std::string_view text; (text = stream.ahead()).size() > 1; stream.skip(text.size() - 1)) {
    int starts = 0;
    for (size_t i = 1; i < text.size(); ++i)
      starts += is_gap(text[i - 1]) & (1 - is_gap(text[i]));
    count += starts;
  }
  return count;
}

// Refuses what may be thousands separators: a point beside a decimal comma, or 1,200 throughout.
class DecimalMarks {
public:
  void add(const Field &field, const Place &place) {
    has_semicolon_ = has_semicolon_ || field.after == Separator::semicolon;
    has_point_ = has_point_ || field.text.find('.') != std::string_view::npos;
    if (field.text.find(',') != std::string_view::npos) {
      if (first_comma_.empty()) {
        first_comma_ = field.text;
        first_place_ = place;
      }
      may_be_thousands_ = may_be_thousands_ && may_group_thousands(field.text);
    }
    if (has_point_ && !first_comma_.empty())
      throw input_error(place, "found both points and commas in numbers, expected one decimal "
                               "mark and no thousands separator");
  }

  void require_certainty() const {
    if (!first_comma_.empty() && may_be_thousands_ && !has_semicolon_)
      throw input_error(first_place_, "the comma in ", excerpt(first_comma_),
                        " may mark decimals or thousands; use decimal points, and no thousands "
                        "separator");
  }

  bool has_any() const { return has_point_ || !first_comma_.empty(); }

private:
  std::string first_comma_;
  Place first_place_;
  bool has_point_ = false, has_semicolon_ = false, may_be_thousands_ = true;
};

class Reader {
public:
  Reader(InputFile &file, const TextLayout &layout)
      : fields_(file, layout.commas), first_line_(layout.first_line) {
    array_.values = reserve_values({count_words(file, layout.commas), 1}, {file.path()});
  }

  Array read() {
    while (fields_.next_line())
      if (place().line >= first_line_)
        read_row();
    marks_.require_certainty();
    if (may_be_numbered_ && array_.rows > 1 && marks_.has_any())
      throw input_error({place().path, 1},
                        "0, 1, ... may be column numbers, as pandas writes them; "
                        "remove the line, or write 0.0 if it is data");
    return std::move(array_);
  }

private:
  const Place &place() const { return fields_.place(); }

  void read_row() {
    size_t count = 0;
    bool has_gap = false; // spreadsheets pad short rows, so empty fields may end one
    separator_ = Separator::line_end;
    for (Field field; fields_.next_field(field);) {
      if (field.text.empty()) {
        has_gap = true;
        continue;
      }
      if (has_gap)
        throw not_a_number("", count);
      add_number(field, count++);
    }
    if (count == 0)
      return;
    if (array_.rows++ == 0)
      array_.columns = count;
    if (count != array_.columns)
      throw input_error(place(), "found ", count, " numbers, expected ", array_.columns,
                        " as on line ", first_line_,
                        count < array_.columns && fields_.is_at_end() ? "; the file seems cut short"
                                                                      : "");
  }

  void add_number(const Field &field, size_t column) {
    const bool is_first_row = array_.rows == 0;
    // Columns may differ in their formats, so the last number is compared with those above it.
    if (is_first_row || column + 1 == array_.columns) {
      PrintedWidth &width = is_first_row ? first_row_width_ : last_column_width_;
      if (field.ends_file)
        width.require_whole(field.text, place());
      width.add(field.text);
      if (is_first_row && field.after == Separator::line_end)
        last_column_width_.add(field.text);
    }
    const std::optional<double> value = parse_number(field.text);
    if (!value || !std::isfinite(*value))
      throw not_a_number(field.text, column);
    array_.values.push_back(*value);
    marks_.add(field, place());
    require_one_separator(field.after);
    if (is_first_row)
      may_be_numbered_ = (column == 0 ? place().line == 1 : may_be_numbered_) &&
                         separator_ != Separator::blanks && separator_ != Separator::line_end &&
                         field.text == std::to_string(column);
  }

  // In 1 200;3 400 the blanks separate thousands.
  void require_one_separator(Separator separator) {
    if (separator == Separator::loose_comma)
      separator = Separator::comma;
    if (separator_ == Separator::line_end)
      separator_ = separator;
    else if (separator != separator_ && separator != Separator::line_end)
      throw input_error(place(),
                        "found more than one kind of separator among blanks, commas and "
                        "semicolons; use one, one decimal mark and no thousands separator");
  }

  Error not_a_number(std::string_view text, size_t column) {
    return input_error(place(), "column ", column + 1, " is ", excerpt(text),
                       ", expected a finite number");
  }

  TextFields fields_;
  size_t first_line_;
  Array array_;
  DecimalMarks marks_;
  PrintedWidth first_row_width_, last_column_width_;
  Separator separator_ = Separator::line_end; // of this row
  bool may_be_numbered_ = false;
};

} // namespace

Array read_text_array(InputFile &file) { return Reader(file, find_layout(file)).read(); }

Array read_text_array(const std::string &path) {
  InputFile file(path);
  return read_text_array(file);
}

} // namespace graft::io
