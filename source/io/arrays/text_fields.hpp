// Splits text into lines and fields. It never holds a whole line, which may be the whole file.
#pragma once

#include "io/input_error.hpp"
#include "io/input_file.hpp"

#include <functional>
#include <string_view>

namespace graft::io {

struct Field {
  std::string_view text; // lasts until the next call
  bool is_quoted = false;
  bool ends_file = false; // not even a blank follows
};

// Passes over comments and empty rows. A space as the separator stands for any run of blanks.
class TextFields {
public:
  using CommentReader = std::function<void(std::string_view line)>;
  TextFields(InputFile &file, char separator, CommentReader read_comment = nullptr);

  // False at the end of the file.
  bool next_line();
  // False at the end of the line.
  bool next_field(Field &field);
  // What is left of the line, or the start of that.
  std::string_view line();
  // Passes over the file, and gives at least the number of its fields.
  std::size_t most_fields();

  const FileLocation &place() const { return place_; }
  // The first of the empty rows above this line; 0 without any, or with a comment among them.
  std::size_t empty_row() const { return empty_row_; }
  // Whether the line that was read to its end lacks a line break.
  bool is_at_end() { return ahead().empty(); }

private:
  static constexpr std::size_t lookahead = 4096;

  // At least lookahead bytes of UTF-8, unless the file ends sooner.
  std::string_view ahead() {
    return rest_.size() < lookahead && offset_ < file_.size() ? refill() : rest_;
  }
  std::string_view refill();
  void skip_blanks();

  InputFile &file_;
  char separator_;
  CommentReader read_comment_;
  FileLocation place_;
  const char *encoding_ = nullptr; // iconv's name, unless it is UTF-8
  std::string window_;
  std::string_view rest_; // of the window
  std::size_t offset_ = 0, empty_row_ = 0;
};

// Without blanks and quotes at its ends.
std::string_view trim(std::string_view text, std::string_view padding = " \t\"");

} // namespace graft::io
