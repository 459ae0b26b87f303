// Splits text into lines and fields. It never holds a whole line, which may be the whole file.
#pragma once

#include "io/input_error.hpp"
#include "io/text_stream.hpp"

namespace graft::io {

enum class Commas : char { separate, are_decimal };

// A loose comma has a blank beside it.
enum class Separator : char { line_end, blanks, comma, loose_comma, semicolon };

struct Field {
  std::string_view text; // lasts until the next call
  Separator after = Separator::line_end;
  bool is_quoted = false;
  bool ends_file = false; // not even a blank follows
};

// Passes over blank lines and comments.
class TextFields {
public:
  TextFields(InputFile &file, Commas commas);

  // Moves to the first field of the next line that has one. False at the end of the file.
  bool next_line();
  // False at the end of the line.
  bool next_field(Field &field);

  const Place &place() const { return place_; }
  // Whether the line that was read to its end lacks a line break.
  bool is_at_end() { return stream_.ahead().empty(); }

private:
  bool skip_blanks();
  bool is_at_line_end(bool may_be_comment);
  void skip_line();
  Separator skip_separator();

  TextStream stream_;
  Commas commas_;
  Place place_;
  std::string text_;
  bool has_field_ = false;
};

} // namespace graft::io
