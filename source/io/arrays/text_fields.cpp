#include "io/arrays/text_fields.hpp"

#include "io/arrays/text_number.hpp"

#include <algorithm>
#include <iconv.h>
#include <utility>

namespace graft::io {
namespace {

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

// A spreadsheet's #N/A, #DIV/0! or #NAME? is a bad value, not a comment.
bool starts_comment(std::string_view text) {
  if (text[0] != '#')
    return false;
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,;aeiou"));
  return word.rfind("#N/", 0) != 0 && word != "#NV" &&
         (word.size() < 5 || word.find_first_of("!?") != word.size() - 1);
}

// Whether a field ends at a blank or a line break. Between tabs, a space too ends a number, unless
// it may separate thousands.
bool ends_at(std::string_view text, size_t at, char separator) {
  const bool is_blank = text[at] == ' ' || text[at] == '\t';
  if (!is_blank || separator == ' ' || at + 1 == text.size())
    return is_blank || is_line_break(text[at]);
  const std::string_view before = trim(text.substr(0, at)), after = text.substr(at + 1);
  return starts_comment(after) || (separator == '\t' && after[0] > ' ' && parse_number(before) &&
                                   (before.find_first_of(".,") < at || leading_digits(after) != 3));
}

} // namespace

std::string_view trim(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

TextFields::TextFields(InputFile &file, char separator, CommentReader read_comment)
    : file_(file), separator_(separator),
      read_comment_(std::move(read_comment)), place_{file.path()}, window_(size_t{1} << 17, ' ') {
  using namespace std::string_view_literals;
  for (const auto &[mark, name] : {std::pair("\xFF\xFE"sv, "UTF-16LE"),
                                   {"\xFE\xFF"sv, "UTF-16BE"},
                                   {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                   {"\0\0\xFE\xFF"sv, "UTF-32BE"}})
    encoding_ = file.peek(0, mark.size()) == mark ? name : encoding_;
}

std::string_view TextFields::refill() {
  char *out = std::copy(rest_.begin(), rest_.end(), window_.data());
  size_t room = window_.size() - rest_.size();
  std::string bytes = file_.peek(offset_, room / 2);
  char *in = bytes.data();
  size_t unread = bytes.size();
  if (encoding_ == nullptr) {
    out = std::copy_n(in, std::exchange(unread, 0), out);
  } else if (iconv_t from = iconv_open("UTF-8", encoding_);
             reinterpret_cast<intptr_t>(from) != -1) {
    iconv(from, &in, &unread, &out, &room); // a character that the block cuts is left for the next
    iconv_close(from);
  }
  offset_ += bytes.size() - unread;
  if (unread > 3 || unread == bytes.size())
    throw input_error({file_.path()}, "the ", std::string(encoding_, 6),
                      " text is damaged or cut short at byte ", offset_);
  rest_ = std::string_view(window_.data(), out - window_.data());
  if (rest_.find('\0') < rest_.size())
    throw input_error({file_.path()}, "the file is binary, but not .npy or HDF5; a raw array needs "
                                      "a shape and a type, and UTF-16 text a byte-order mark");
  // No-break spaces, a byte-order mark, a form feed, and the mark that ends a file of DOS.
  for (const std::string_view space : {"\u00A0", "\u2007", "\u202F", "\uFEFF", "\f", "\x1A"})
    for (size_t at = 0; (at = rest_.find(space, at)) < rest_.size();)
      std::fill_n(&window_[at], space.size(), ' ');
  return rest_;
}

size_t TextFields::most_fields() {
  // Arithmetic, without branches, so that the loop is vectorised.
  const auto is_gap = [gap = separator_](char c) {
    return int{static_cast<unsigned char>(c) <= ' '} | int{c == gap};
  };
  size_t count = 1;
  for (std::string_view text; (text = ahead()).size() > 1; rest_.remove_prefix(text.size() - 1)) {
    int starts = 0;
    for (size_t i = 1; i < text.size(); ++i)
      starts += is_gap(text[i - 1]) & (1 - is_gap(text[i]));
    count += starts;
  }
  return count;
}

std::string_view TextFields::line() {
  const std::string_view text = ahead().substr(0, lookahead), cut = text.substr(0, text.find('\n'));
  return cut.substr(0, cut.find('\r'));
}

bool TextFields::next_line() {
  const size_t next = place_.line + 1;
  for (bool has_comment = false;;) {
    if (place_.line > 0) {
      while (!is_at_end() && !is_line_break(rest_[0]))
        rest_.remove_prefix(line().size());
      const size_t feed = rest_.substr(0, 3).find_first_not_of('\r'); // Python may write CR CR LF
      rest_.remove_prefix(feed < 3 && rest_[feed] == '\n' ? feed + 1 : rest_.substr(0, 1).size());
    }
    if (is_at_end())
      return false;
    empty_row_ = ++place_.line > next && !has_comment ? next : 0;
    skip_blanks();
    if (!rest_.empty() && rest_[0] >= '-' && rest_[0] <= '9')
      return true;
    const std::string_view text = trim(line(), " \t");
    if (!text.empty() && (text[0] == '%' || text[0] == '!' || starts_comment(text))) {
      has_comment = true;
      if (read_comment_)
        read_comment_(text);
    } else if (!trim(text, " \t\",;").empty() || text == "\"\"" || line().size() == lookahead) {
      return true;
    }
  }
}

void TextFields::skip_blanks() {
  while (!is_at_end() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t')))
    rest_.remove_prefix(1);
}

bool TextFields::next_field(Field &field) {
  skip_blanks();
  const std::string_view text = rest_.substr(0, lookahead);
  if (text.empty() || is_line_break(text[0]) || starts_comment(text))
    return false;
  const size_t close = text[0] == '"' ? text.find_first_of("\"\r\n", 1) : text.size();
  field.is_quoted = close < text.size() && text[close] == '"';
  size_t end = field.is_quoted ? close : 0;
  while (end < text.size() && text[end] != separator_ &&
         (text[end] > ' ' || !ends_at(text, end, separator_)))
    ++end;
  if (end == lookahead)
    throw input_error(place_, "found a field of over ", lookahead, " characters, ", excerpt(text));
  field.text = text.substr(0, end);
  if (field.is_quoted || (end != 0 && text[end - 1] <= ' '))
    field.text = trim(field.text);
  field.ends_file = end == text.size();
  rest_.remove_prefix(end + (end < text.size() && text[end] == separator_ ? 1 : 0));
  return true;
}

} // namespace graft::io
