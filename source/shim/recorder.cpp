#include "shim/recorder.hpp"

#include "core/launch_variables.hpp"
#include "gsl/service.hpp"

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
struct CountsFile {
  gsl::CallCounts counts;
  CountsFile *next_idle = nullptr;
};

std::array<char, PATH_MAX> name_pattern;
pthread_key_t own_file;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
CountsFile *idle = nullptr;
bool has_failed = false;

CountsFile *map_new_file() {
  auto name = name_pattern;
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0)
    return nullptr;
  // On a full disk, a page that was not allocated would raise SIGBUS.
  errno = posix_fallocate(descriptor, 0, sizeof(CountsFile));
  void *memory = errno != 0 ? MAP_FAILED
                            : mmap(nullptr, sizeof(CountsFile), PROT_READ | PROT_WRITE, MAP_SHARED,
                                   descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED)
    return nullptr;
  CountsFile *file = new (memory) CountsFile;
  file->counts.release_id = gsl::release_id;
  file->counts.launched_ranks = launched_ranks();
  return file;
}

CountsFile *take_file() {
  pthread_mutex_lock(&mutex);
  CountsFile *file = idle;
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

CountsFile *own_or_new_file() {
  auto *file = static_cast<CountsFile *>(pthread_getspecific(own_file));
  return file != nullptr ? file : take_file();
}

void leave_file(void *file) {
  pthread_mutex_lock(&mutex);
  static_cast<CountsFile *>(file)->next_idle = idle;
  idle = static_cast<CountsFile *>(file);
  pthread_mutex_unlock(&mutex);
}

void forget_parents_files() {
  pthread_mutex_init(&mutex, nullptr);
  pthread_setspecific(own_file, nullptr);
  idle = nullptr;
}

} // namespace

void start_recording(const char *folder) {
  std::snprintf(name_pattern.data(), name_pattern.size(), "%s/counts-XXXXXX", folder);
  pthread_key_create(&own_file, leave_file);
  pthread_atfork(nullptr, nullptr, forget_parents_files);
}

void claim_counts() { own_or_new_file(); }

void record(gsl::Routine routine, const gsl::CallStatistics &call) {
  if (CountsFile *file = own_or_new_file())
    file->counts.bin_of(routine, call.largest.work()).add(call);
}

} // namespace graft::shim
