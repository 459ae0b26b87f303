#include "io/text_fields.hpp"

#include <algorithm>

namespace graft::io {
namespace {

// DOS ends a file with 0x1A.
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1A'; }

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

// A spreadsheet's #N/A or #DIV/0! is a bad value, not a comment.
bool starts_comment(std::string_view text) {
  if (text[0] != '#')
    return false;
  for (const char *error : {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
    if (starts_with(text, error))
      return false;
  return true;
}

size_t plain_length(std::string_view text, Commas commas) {
  const char comma = commas == Commas::separate ? ',' : ';';
  size_t length = 0;
  for (const char c : text) {
    if (c == ';' || c == comma || (c <= ' ' && (is_blank(c) || is_line_break(c))))
      break;
    ++length;
  }
  return length;
}

// With both quotes. 0 unless they close on this line, at the end of a field.
size_t quoted_length(std::string_view text) {
  if (text.empty() || text[0] != '"')
    return 0;
  const size_t close = text.find_first_of("\"\r\n", 1);
  const bool is_closed = close != std::string_view::npos && text[close] == '"' &&
                         plain_length(text.substr(close + 1), Commas::separate) == 0;
  return is_closed ? close + 1 : 0;
}

std::string_view unquote(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("\" \t"), text.size()));
  return text.substr(0, text.find_last_not_of("\" \t") + 1);
}

} // namespace

TextFields::TextFields(InputFile &file, Commas commas)
    : stream_(file), commas_(commas), place_{file.path()} {}

bool TextFields::next_line() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; // where files were joined
  do {
    if (place_.line > 0)
      skip_line();
    if (is_at_end())
      return has_field_ = false;
    ++place_.line;
    if (starts_with(stream_.ahead(), byte_order_mark))
      stream_.skip(byte_order_mark.size());
    skip_blanks();
  } while (is_at_line_end(true) || stream_.ahead()[0] == '%' || stream_.ahead()[0] == '!');
  return has_field_ = true;
}

bool TextFields::next_field(Field &field) {
  if (!has_field_)
    return false;
  const std::string_view rest = stream_.ahead().substr(0, TextStream::lookahead);
  const size_t quoted = quoted_length(rest);
  const size_t length = quoted != 0 ? quoted : plain_length(rest, commas_);
  // A copy, since the window may move on the way to the next field.
  text_ = quoted != 0 ? unquote(rest.substr(0, length)) : rest.substr(0, length);
  if (length == TextStream::lookahead)
    text_ += "..."; // so that its pieces cannot pass for numbers
  stream_.skip(length);
  field.text = text_;
  field.is_quoted = quoted != 0;
  field.ends_file = is_at_end();
  field.after = skip_separator();
  has_field_ = field.after != Separator::line_end;
  return true;
}

bool TextFields::skip_blanks() {
  bool found = false;
  for (std::string_view rest; !(rest = stream_.ahead()).empty() && is_blank(rest[0]); found = true)
    stream_.skip(1);
  return found;
}

bool TextFields::is_at_line_end(bool may_be_comment) {
  const std::string_view rest = stream_.ahead();
  return rest.empty() || is_line_break(rest[0]) || (may_be_comment && starts_comment(rest));
}

void TextFields::skip_line() {
  while (!is_at_line_end(false))
    stream_.skip(1);
  const std::string_view rest = stream_.ahead();
  stream_.skip(starts_with(rest, "\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
}

Separator TextFields::skip_separator() {
  const bool blank_before = skip_blanks();
  if (is_at_line_end(blank_before))
    return Separator::line_end;
  const char c = stream_.ahead()[0];
  if (c != ';' && (c != ',' || commas_ != Commas::separate))
    return Separator::blanks;
  stream_.skip(1);
  const bool blank_after = skip_blanks();
  if (blank_after && is_at_line_end(true))
    return Separator::line_end;
  if (c == ';')
    return Separator::semicolon;
  return blank_before || blank_after ? Separator::loose_comma : Separator::comma;
}

} // namespace graft::io
