#include "io/output_file.hpp"

#include "core/stopwatch.hpp"
#include "io/input_error.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace graft::io {

namespace fs = std::filesystem;

// The ranks of a job that was killed may take a moment to let go.
OutputFile::OutputFile(std::string path) : path_(std::move(path)), partial_(path_ + ".partial") {
  constexpr double patience = 3;
  if (std::error_code ignored; fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored))
    throw input_error({path_}, "cannot write: it is not a regular file");
  for (const Stopwatch waited; !open_alone();) {
    close(descriptor_);
    if (waited.seconds() > patience)
      throw input_error({path_}, "another run is writing it");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

// Some cluster file systems have no locks, and go without. A lock counts only if its file has not
// been renamed meanwhile.
bool OutputFile::open_alone() {
  descriptor_ = open(partial_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  require(descriptor_ >= 0);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0)
    return errno != EWOULDBLOCK;
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor_, &opened) == 0 && stat(partial_.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

OutputFile::~OutputFile() {
  if (!is_committed_)
    std::remove(partial_.c_str());
  close(descriptor_);
}

void OutputFile::require(bool has_worked) const {
  if (!has_worked)
    throw input_error({path_}, "cannot write: ", std::strerror(errno));
}

// A file system that copies on write, such as ZFS, may refuse to reserve.
void OutputFile::reserve(double bytes) {
  const int code = posix_fallocate(descriptor_, 0, static_cast<off_t>(std::min(bytes, 0x1p62)));
  if (code != 0 && code != EOPNOTSUPP && code != EINVAL)
    throw input_error({path_}, "cannot write: ", std::strerror(code), "; it needs up to ",
                      std::llround(std::ceil(bytes * 0x1p-20)), " MiB");
}

void OutputFile::write(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written =
        ::write(descriptor_, static_cast<const char *>(data) + done, bytes - done);
    require(written >= 0 || errno == EINTR);
    done += std::max<ssize_t>(written, 0);
  }
  size_ += bytes;
}

void OutputFile::sync() {
  require(ftruncate(descriptor_, static_cast<off_t>(size_)) == 0 && fsync(descriptor_) == 0);
}

void OutputFile::commit(const std::string &path) {
  sync();
  require(std::rename(partial_.c_str(), path.c_str()) == 0);
  is_committed_ = true;
}

} // namespace graft::io
