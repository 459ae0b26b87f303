// A file that appears whole or not at all. It is written as PATH.partial and then renamed, so a
// failure leaves any earlier file as it was.
#pragma once

#include <cstddef>
#include <string>

namespace graft::io {

class OutputFile {
public:
  // Refuses a path that another process is writing.
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  // Takes the room on the disk now, so that a long computation cannot end without it.
  void reserve(double bytes);
  void write(const void *data, std::size_t bytes);
  // Waits for the disk.
  void sync();
  // Under its own path, or another beside it.
  void commit(const std::string &path);

private:
  bool open_alone();
  void require(bool has_worked) const;

  std::string path_, partial_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
  bool is_committed_ = false;
};

} // namespace graft::io
