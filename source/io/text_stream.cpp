#include "io/text_stream.hpp"

#include "io/input_error.hpp"

#include <algorithm>
#include <cstdint>
#include <iconv.h>

namespace graft::io {

TextStream::TextStream(InputFile &file) : file_(file), buffer_(size_t{1} << 17) {
  const std::string mark = file.peek(0, 3);
  if (mark == "\xEF\xBB\xBF") {
    offset_ = 3;
  } else if (mark.rfind("\xFF\xFE", 0) == 0 || mark.rfind("\xFE\xFF", 0) == 0) {
    utf16_ = mark[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE";
    offset_ = 2;
  }
}

void TextStream::refill() {
  char *const text = std::copy(rest_.begin(), rest_.end(), buffer_.data());
  const size_t room = buffer_.size() - rest_.size();
  size_t count = std::min(room, file_.size() - offset_);
  if (utf16_ != nullptr) {
    count = decode_utf16(text, room);
  } else {
    file_.read(offset_, text, count);
    offset_ += count;
  }
  rest_ = {buffer_.data(), rest_.size() + count};
  if (rest_.find('\0') != std::string_view::npos)
    throw input_error({file_.path()},
                      "the file is binary, but not .npy or HDF5; a raw array needs a shape and a "
                      "type, and UTF-16 text a byte-order mark");
}

// iconv stops before a character that the block cuts, and the next block starts there.
size_t TextStream::decode_utf16(char *text, size_t room) {
  std::string bytes = file_.peek(offset_, room / 2);
  char *in = bytes.data(), *out = text;
  size_t unread = bytes.size();
  iconv_t converter = iconv_open("UTF-8", utf16_);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw input_error({file_.path()}, "this system cannot read UTF-16; save the file as UTF-8");
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  offset_ += bytes.size() - unread;
  if (unread > 3 || unread == bytes.size())
    throw input_error({file_.path()}, "the UTF-16 text is damaged or cut short at byte ", offset_);
  return out - text;
}

} // namespace graft::io
