#include "io/output_file.hpp"

#include "io/input_error.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace graft::io {
namespace {

std::string partial_name(const std::string &path) {
  return detail::join(path, '.', getpid(), ".partial");
}

bool write_file(const std::string &path, const std::vector<char> &bytes) {
  std::FILE *file = std::fopen(path.c_str(), "wb");
  if (file == nullptr)
    return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  return std::fclose(file) == 0 && written;
}

[[noreturn]] void give_up(const std::string &path) {
  const int cause = errno;
  std::remove(partial_name(path).c_str());
  throw input_error({path}, "cannot write: ", std::strerror(cause));
}

} // namespace

void require_writable(const std::string &path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
    throw input_error({path}, "cannot write: it is not a regular file");
  if (!write_file(partial_name(path), {'\0'}))
    give_up(path);
  std::remove(partial_name(path).c_str());
}

void write_atomically(const std::string &path, const std::vector<char> &bytes) {
  if (!write_file(partial_name(path), bytes) ||
      std::rename(partial_name(path).c_str(), path.c_str()) != 0)
    give_up(path);
}

} // namespace graft::io
