// The bytes of a file, for readers that check its size first and may pass over it twice.
#pragma once

#include <cstddef>
#include <istream>
#include <memory>
#include <string>

namespace graft::io {

class InputFile {
public:
  explicit InputFile(const std::string &path);

  const std::string &path() const { return path_; }
  std::size_t size() const { return size_; }

  // Throws unless all the bytes are there.
  void read(std::size_t offset, char *bytes, std::size_t count);
  // Fewer bytes, where the file ends.
  std::string peek(std::size_t offset, std::size_t count);

private:
  std::string path_;
  std::unique_ptr<std::istream> stream_;
  std::size_t size_ = 0;
};

} // namespace graft::io
