#include "shim/recorder.hpp"

#include "core/launch_variables.hpp"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <new>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace graft::shim {
namespace {

// A thread that ends leaves its file to the next, so the files count those that ran at once.
struct File {
  gsl::Tally tally;
  File *next_idle = nullptr;
};

std::array<char, PATH_MAX> name_pattern;
pthread_key_t own_file;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
File *idle = nullptr;
bool has_failed = false;

File *map_new_file() {
  auto name = name_pattern;
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0)
    return nullptr;
  // On a full disk, a page that was not allocated would raise SIGBUS.
  errno = posix_fallocate(descriptor, 0, sizeof(File));
  void *memory =
      errno != 0 ? MAP_FAILED
                 : mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED)
    return nullptr;
  File *file = new (memory) File;
  file->tally.launched_ranks = launched_ranks();
  return file;
}

File *take_file() {
  pthread_mutex_lock(&mutex);
  File *file = idle;
  if (file != nullptr) {
    idle = file->next_idle;
  } else if (!has_failed) {
    file = map_new_file();
    has_failed = file == nullptr;
    if (has_failed)
      std::fprintf(stderr, "graft: the report will lack calls, since %s cannot be written: %s\n",
                   name_pattern.data(), std::strerror(errno));
  }
  pthread_mutex_unlock(&mutex);
  pthread_setspecific(own_file, file);
  return file;
}

File *own_or_new_file() {
  auto *file = static_cast<File *>(pthread_getspecific(own_file));
  return file != nullptr ? file : take_file();
}

void leave_file(void *file) {
  pthread_mutex_lock(&mutex);
  static_cast<File *>(file)->next_idle = idle;
  idle = static_cast<File *>(file);
  pthread_mutex_unlock(&mutex);
}

void forget_parents_files() {
  pthread_mutex_init(&mutex, nullptr);
  pthread_setspecific(own_file, nullptr);
  idle = nullptr;
}

} // namespace

void start_recording(const char *folder) {
  std::snprintf(name_pattern.data(), name_pattern.size(), "%s/tally-XXXXXX", folder);
  pthread_key_create(&own_file, leave_file);
  pthread_atfork(nullptr, nullptr, forget_parents_files);
}

void claim_tally() { own_or_new_file(); }

void record(gsl::Routine routine, const gsl::Bin &call, bool has_other_signs) {
  if (File *file = own_or_new_file()) {
    file->tally.bin_of(routine, call.largest.work()).add(call);
    file->tally.other_signs[static_cast<size_t>(routine)] += has_other_signs ? 1 : 0;
  }
}

} // namespace graft::shim
