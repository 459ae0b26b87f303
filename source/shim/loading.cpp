#include "shim/loading.hpp"

#include "core/floating_point.hpp"
#include "core/launch_variables.hpp"

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

namespace graft::shim {
namespace {

bool has_own_blas() {
  const auto is_defined = [](const char *name) { return dlsym(RTLD_DEFAULT, name) != nullptr; };
  constexpr std::array names{"dgemv_", "dsymv_", "dtrmv_",  "dtrsv_",  "dger_",
                             "dsyr_",  "dsyr2_", "dgemm_",  "dsymm_",  "dtrmm_",
                             "dtrsm_", "dsyrk_", "dsyr2k_", "dgetrf_", "dpotrf_"};
  return std::any_of(names.begin(), names.end(), is_defined);
}

bool has_own_allocator() {
  const auto is_replaced = [](const char *name, const char *library) {
    Dl_info home{};
    return dladdr(dlsym(RTLD_DEFAULT, name), &home) != 0 &&
           std::strstr(home.dli_fname, library) == nullptr;
  };
  return is_replaced("malloc", "/libc.so") || is_replaced("_Znwm", "/libstdc++.so");
}

// Under ulimit -v, OpenBLAS would try for ever to map its threads' buffers.
bool has_enough_address_space() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const size_t threads = std::min(
      first_number({"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}, INT_MAX), CPU_COUNT(&cores));
  const size_t bytes = (2048 + 160 * threads) << 20; // CUDA's libraries take most of the first
  void *trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

// RTLD_LOCAL keeps Graft's BLAS from taking over GSL's calls of CBLAS. RTLD_DEEPBIND keeps the
// program's BLAS, which may be slow or have 64-bit integers, from taking over Graft's calls. But it
// would also part Graft from an allocator of the program's.
void *open_library(const char *path, const char *&cause) {
  if (dlsym(RTLD_DEFAULT, "malloc") == nullptr) {
    cause = "the program links the C library statically";
    return nullptr;
  }
  if (void *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
    return loaded;
  const bool binds_deep = has_own_blas();
  if (binds_deep && has_own_allocator())
    cause = "the program brings both a BLAS and an allocator of its own";
  else if (!has_enough_address_space())
    cause = "ulimit -v leaves too little address space";
  else
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL | (binds_deep ? RTLD_DEEPBIND : 0));
  return nullptr;
}

std::uintptr_t lowest_stack_address() {
  pthread_attr_t attributes;
  void *lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return reinterpret_cast<std::uintptr_t>(lowest);
}

} // namespace

// The threads that BLAS starts inherit the mask, and so never run the program's signal handlers.
// They inherit the floating-point environment too.
const gsl::Service *load_service(const char *path) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const char *cause = nullptr;
  void *library = with_default_floating_point([&] { return open_library(path, cause); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (library == nullptr) {
    std::fprintf(stderr, "graft: all calls are left to GSL: %s\n",
                 cause != nullptr ? cause : dlerror());
    return nullptr;
  }
  const auto entry =
      reinterpret_cast<decltype(&graft_gsl_service)>(dlsym(library, "graft_gsl_service"));
  const gsl::Service *service = entry != nullptr ? entry(gsl::release_id) : nullptr;
  if (service == nullptr)
    gsl::advise_relinking();
  return service;
}

bool has_enough_stack() {
  static thread_local std::uintptr_t lowest = 0;
  if (lowest == 0)
    lowest = lowest_stack_address();
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - lowest > size_t{512} << 10;
}

} // namespace graft::shim
