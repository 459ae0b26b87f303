// A window that moves over a text file, in UTF-8 and without a byte-order mark.
#pragma once

#include "io/input_file.hpp"

#include <string_view>
#include <vector>

namespace graft::io {

class TextStream {
public:
  static constexpr std::size_t lookahead = 4096;

  explicit TextStream(InputFile &file);

  // At least lookahead characters, unless the file ends sooner. They last until the next call.
  std::string_view ahead() {
    if (rest_.size() < lookahead && offset_ < file_.size())
      refill();
    return rest_;
  }
  void skip(std::size_t count) { rest_.remove_prefix(count); }

private:
  void refill();
  std::size_t decode_utf16(char *text, std::size_t room);

  InputFile &file_;
  const char *utf16_ = nullptr; // iconv's name of the encoding
  std::size_t offset_ = 0;
  std::vector<char> buffer_;
  std::string_view rest_;
};

} // namespace graft::io
