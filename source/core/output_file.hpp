// A file that appears whole or not at all. It is written as PATH.partial and then renamed, so a
// failure leaves any earlier file as it was. Until then it ends with a mark, which tells what a
// killed run left behind from somebody else's file of that name. It is all inline, since three
// libraries use it.
#pragma once

#include "core/stopwatch.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <string_view>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace graft {

// A rename would also replace a device or a pipe.
inline void require_replaceable(const std::string &path) {
  if (std::error_code ignored;
      std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored))
    throw Error(GRAFT_INVALID_ARGUMENT, path, ": cannot write: it is not a regular file");
}

class OutputFile {
public:
  // Refuses a path that another process is writing, unless their tags differ. The ranks of a job
  // that was killed may take a moment to let go.
  explicit OutputFile(std::string path, const std::string &tag = "") : path_(std::move(path)) {
    constexpr double patience = 3;
    if (path_.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, "cannot write a file whose name is empty");
    require_replaceable(path_);
    const Stopwatch waited;
    for (int skipped = 0;; close(descriptor_)) {
      partial_ = path_ + tag + (skipped > 0 ? detail::join('.', skipped) : "") + ".partial";
      if (!open_alone()) {
        if (waited.seconds() > patience) {
          close(descriptor_);
          refuse("another run is writing it");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      } else if (is_empty()) {
        return;
      } else if (!is_marked() || unlink(partial_.c_str()) != 0) {
        ++skipped;
      }
    }
  }
  ~OutputFile() {
    if (has_its_name())
      std::remove(partial_.c_str());
    close(descriptor_);
  }
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  // Takes the room on the disk now, so that a long computation cannot end without it. A file system
  // that copies on write, such as ZFS, may refuse to reserve.
  void reserve(double bytes) {
    const auto size = static_cast<off_t>(std::min(bytes, 0x1p62));
    const int code = mark_beyond(size) ? posix_fallocate(descriptor_, 0, size) : errno;
    if (code != 0 && code != EOPNOTSUPP && code != EINVAL)
      refuse("cannot write: ", std::strerror(code), "; it needs up to ",
             std::llround(std::ceil(bytes * 0x1p-20)), " MiB");
  }

  void write(const void *data, std::size_t bytes) {
    const off_t end = size_ + static_cast<off_t>(bytes);
    if (!mark_beyond(end) || !write_at(size_, {static_cast<const char *>(data), bytes}))
      refuse_by_errno();
    size_ = end;
  }
  void write(std::string_view text) { write(text.data(), text.size()); }

  // Waits for the disk.
  void sync() {
    if (fsync(descriptor_) != 0)
      refuse_by_errno();
  }

  // Under its own path, or another beside it. The mark stays during the long wait for the disk.
  void commit(const std::string &path) {
    sync();
    if (!has_its_name())
      refuse("cannot write: ", partial_, " was removed, or another run has taken it over");
    if (ftruncate(descriptor_, size_) != 0 || std::rename(partial_.c_str(), path.c_str()) != 0)
      refuse_by_errno();
    sync();
  }

private:
  static constexpr std::string_view mark = "\nGraft has not finished this file.\n";

  // Some cluster file systems have no locks, and go without. A lock counts only if its file has not
  // been renamed meanwhile.
  bool open_alone() {
    descriptor_ = open(partial_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0)
      refuse("cannot write: ", std::strerror(errno), " (", partial_, ')');
    return (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && has_its_name();
  }

  struct stat status() const {
    struct stat opened {};
    fstat(descriptor_, &opened);
    return opened;
  }

  bool has_its_name() const {
    struct stat named {};
    return stat(partial_.c_str(), &named) == 0 && named.st_ino == status().st_ino;
  }

  bool is_empty() const {
    const struct stat opened = status();
    return S_ISREG(opened.st_mode) && opened.st_size == 0 && opened.st_nlink <= 1;
  }

  bool is_marked() const {
    std::string end(mark.size(), '\0');
    const off_t start = status().st_size - static_cast<off_t>(mark.size());
    return pread(descriptor_, end.data(), end.size(), start) > 0 && end == mark;
  }

  // These two set errno if they fail.
  bool mark_beyond(off_t size) {
    if (size <= mark_at_)
      return true;
    mark_at_ = size;
    return write_at(size, mark);
  }

  bool write_at(off_t start, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                     start + static_cast<off_t>(done));
      if (written < 0 && errno != EINTR)
        return false;
      done += std::max<ssize_t>(written, 0);
    }
    return true;
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts &...cause) const {
    throw Error(GRAFT_INVALID_ARGUMENT, path_, ": ", cause...);
  }

  [[noreturn]] void refuse_by_errno() const { refuse("cannot write: ", std::strerror(errno)); }

  std::string path_, partial_;
  int descriptor_ = -1;
  off_t size_ = 0, mark_at_ = 0;
};

} // namespace graft
