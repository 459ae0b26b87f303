#include "io/arrays/text_array.hpp"

#include "io/arrays/storage.hpp"
#include "io/arrays/text_layout.hpp"
#include "io/arrays/text_number.hpp"

namespace graft::io {
namespace {

class Reader {
public:
  // Room is taken once, because a vector that grows holds two copies for a moment.
  Reader(InputFile &file, const TextLayout &layout)
      : fields_(file, layout.separator, [this](std::string_view line) { read_comment(line); }),
        layout_(layout), start_{file.path(), layout.first_line} {
    array_.values =
        reserve_values({TextFields(file, layout.separator).most_fields(), 1}, {file.path()});
  }

  Array read() {
    while (fields_.next_line())
      if (place().line >= start_.line)
        read_row();
    if (layout_.separator != ';')
      numbers_.require_no_thousands();
    if (!first_gaps_.empty() && (array_.rows == 1 || layout_.separator != '\t'))
      throw not_a_number(start_, first_gaps_[0]);
    if (may_be_numbering_ && array_.rows > 1)
      throw input_error(start_, "0, 1, ... may be column numbers, as pandas writes them; "
                                "remove the line, or write 0.0 if it is data");
    if (bare_exponents_ >= array_.rows && !has_exponent_)
      throw input_error(start_, "a field like 1.5-100 may be one number or two; add E or a space");
    return std::move(array_);
  }

private:
  const FileLocation &place() const { return fields_.place(); }

  // Octave's save declares each variable, and writes only a full matrix as a table.
  void read_comment(std::string_view line) {
    const auto has = [&](const char *word) { return line.find(word) < line.size(); };
    const std::string_view type = has("# type: ") ? line.substr(line.find_last_of(" _") + 1) : "";
    const bool is_packed = has("sparse") || has("diagonal") || has("permutation");
    if (type == "range" || type == "struct" || type == "string" ||
        ((type == "matrix" || type == "scalar") && (is_packed || ++variables_ > 1)))
      throw input_error(place(), "found Octave's ", excerpt(line),
                        ", expected a single full matrix; write it with save -ascii -double");
  }

  void read_row() {
    std::vector<size_t> gaps; // the empty cells before the row's last number
    size_t count = 0, column = 0, end = layout_.labels;
    for (Field field; fields_.next_field(field); ++column) {
      if (column < layout_.labels) {
        read_label(field.text);
      } else if (!field.text.empty()) {
        for (; end++ < column;)
          gaps.push_back(end - 1);
        add_number(field, column);
        ++count;
      }
    }
    numbers_.end_row();
    if (count == 0)
      throw not_a_number(place(), layout_.labels);
    if (array_.rows++ == 0)
      std::tie(array_.columns, first_gaps_) = std::tie(count, gaps);
    if (gaps != first_gaps_) // tabs that only align the columns leave the same gaps in every row
      throw gaps.empty() ? not_a_number(start_, first_gaps_[0]) : not_a_number(place(), gaps[0]);
    const bool is_cut = count < array_.columns && fields_.is_at_end();
    if (count != array_.columns)
      throw input_error(place(), "found ", count, " numbers, expected ", array_.columns,
                        " as on line ", start_.line, is_cut ? "; the file seems cut short" : "");
    // A spreadsheet writes an empty cell of a single column as an empty row.
    if (end == 1 && fields_.empty_row() != 0 && layout_.names != 0 &&
        (array_.rows > 1 || layout_.names == 1))
      throw not_a_number({start_.path, fields_.empty_row()}, 0);
  }

  void read_label(std::string_view text) {
    const bool is_number = parse_number(text).has_value();
    has_whole_labels_ |= is_number && array_.rows == 0;
    if (is_number && !(has_whole_labels_ && trim(text, "-0123456789").empty()))
      throw input_error(place(), excerpt(text),
                        " may be data, but its column is taken for an index",
                        ", of only words or only whole numbers; name or mend that column");
  }

  void add_number(const Field &field, size_t column) {
    const std::string_view text = field.text;
    const std::optional<double> value = numbers_.read(field, place());
    if (!value)
      throw not_a_number(place(), column, text);
    array_.values.push_back(*value);
    if (text.size() > 5) { // it may end as 1.5E-03, 1.5E-100, 1.5+100 or 1.5-100 does
      const char sign = text[text.size() - 4];
      has_exponent_ |= sign > '9' || text[text.size() - 5] > '9' || sign == '+';
      bare_exponents_ += sign == '-' ? 1 : 0;
    }
    if (may_be_numbering_ && array_.rows == 0)
      may_be_numbering_ = start_.line == 1 && text == std::to_string(array_.values.size() - 1);
    else if (may_be_numbering_ && (layout_.separator == ' ' || array_.columns == 1))
      may_be_numbering_ = text.find_first_of(".,e") < text.size(); // pandas writes 1.0, and not 1
  }

  Error not_a_number(const FileLocation &place, size_t column, std::string_view text = "") const {
    return input_error(
        place, "column ", column + 1, " is ", excerpt(text), ", expected a finite number",
        place.line == start_.line ? "; if this is a title or a header, start it with #" : "");
  }

  TextFields fields_;
  TextLayout layout_;
  FileLocation start_; // of the first row
  Array array_;
  NumberReader numbers_;
  std::vector<size_t> first_gaps_;
  size_t variables_ = 0, bare_exponents_ = 0;
  bool has_whole_labels_ = false, may_be_numbering_ = true, has_exponent_ = false;
};

} // namespace

Array read_text_array(InputFile &file) { return Reader(file, find_layout(file)).read(); }

} // namespace graft::io
