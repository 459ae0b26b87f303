#include "core/blas_threads.hpp"

#include "core/cores.hpp"
#include "core/launch_variables.hpp"

#include <array>
#include <atomic>
#include <mutex>

// Null unless the process has them. FlexiBLAS answers to OpenBLAS's and MKL's names.
extern "C" {
__attribute__((weak)) int openblas_get_num_threads();
__attribute__((weak)) void openblas_set_num_threads(int threads);
__attribute__((weak)) int openblas_get_parallel();
__attribute__((weak)) int MKL_Get_Max_Threads();
__attribute__((weak)) void MKL_Set_Num_Threads(int threads);
__attribute__((weak)) int flexiblas_get_num_threads();
__attribute__((weak)) int flexiblas_current_backend(char *name, std::size_t length);
__attribute__((weak)) int omp_get_max_threads();
__attribute__((weak)) void omp_set_num_threads(int threads);
}

namespace graft {
namespace {

int library_threads(int if_unknown = 1) {
  for (const auto get : {flexiblas_get_num_threads, openblas_get_num_threads, MKL_Get_Max_Threads})
    if (get != nullptr)
      return std::max(get(), 1);
  return if_unknown;
}

// OpenBLAS on OpenMP would also change the number for the calling thread's own loops.
void set_library_threads(int threads) {
  const int programs = omp_get_max_threads != nullptr ? omp_get_max_threads() : 0;
  if (openblas_set_num_threads != nullptr)
    openblas_set_num_threads(threads);
  else if (MKL_Set_Num_Threads != nullptr)
    MKL_Set_Num_Threads(threads);
  if (programs != 0)
    omp_set_num_threads(programs);
}

// From the variable of the library that does the work, or 0.
int users_threads() {
  std::array<char, 128> backend{};
  if (flexiblas_current_backend != nullptr)
    flexiblas_current_backend(backend.data(), backend.size() - 1);
  if (openblas_set_num_threads == nullptr || strcasestr(backend.data(), "mkl") != nullptr)
    return first_number({"MKL_NUM_THREADS"}, 0);
  const bool is_blis = strcasestr(backend.data(), "blis") != nullptr;
  return first_number({is_blis ? "BLIS_NUM_THREADS" : "OPENBLAS_NUM_THREADS"}, 0);
}

struct Setting {
  Setting() {
    const int users = users_threads();
    if (users != 0 && is_for_each_caller) // OpenBLAS on OpenMP ignores its own variable
      set_limit(users);
    else if (users == 0 && are_cores_shared())
      set_limit(std::min(thread_share(), library_threads()));
  }

  void set_limit(int threads) {
    limit = threads_afterwards = threads;
    if (serial_scopes == 0)
      apply(threads);
  }

  void apply(int threads) {
    if (threads != library_threads())
      set_library_threads(threads);
    applied = threads;
  }

  const bool is_for_each_caller = blas_may_use_openmp();
  std::mutex mutex;
  std::atomic<int> serial_scopes{0}, limit{INT_MAX}, applied{0};
  int threads_afterwards = 1;
};

Setting &setting() {
  static Setting instance;
  return instance;
}

} // namespace

bool blas_may_use_openmp() {
  constexpr int openmp = 2;
  return flexiblas_get_num_threads != nullptr ||
         (openblas_get_parallel != nullptr && openblas_get_parallel() == openmp);
}

int blas_threads(int if_unknown) {
  setting();
  return library_threads(if_unknown);
}

void limit_blas_threads(int threads) {
  const std::lock_guard lock(setting().mutex);
  if (users_threads() == 0)
    setting().set_limit(threads);
}

ScopedThreads::ScopedThreads(int threads)
    : blas_threads_(setting().serial_scopes > 0 ? setting().threads_afterwards : library_threads()),
      blas_limit_(setting().limit), share_(override_thread_share(threads)) {
  limit_blas_threads(threads);
}

ScopedThreads::~ScopedThreads() {
  override_thread_share(share_);
  limit_blas_threads(blas_threads_);
  setting().limit = blas_limit_;
}

SerialBlas::SerialBlas() {
  Setting &all = setting();
  const std::lock_guard lock(all.mutex);
  if (all.serial_scopes++ == 0) {
    all.threads_afterwards = library_threads();
    all.apply(1);
  }
}

SerialBlas::~SerialBlas() {
  Setting &all = setting();
  const std::lock_guard lock(all.mutex);
  if (--all.serial_scopes == 0)
    all.apply(all.threads_afterwards);
}

BlasCall::BlasCall() {
  Setting &all = setting();
  if (!all.is_for_each_caller)
    return;
  if (omp_get_max_threads != nullptr) {
    if (const int most = all.serial_scopes > 0 ? 1 : all.limit.load();
        omp_get_max_threads() > most) {
      programs_threads_ = omp_get_max_threads();
      omp_set_num_threads(most);
    }
  } else if (static thread_local int known = 0; known != all.applied) {
    // Only FlexiBLAS's backend sees this OpenMP, so each thread must tell the backend.
    const std::lock_guard lock(all.mutex);
    known = all.applied;
    set_library_threads(known);
  }
}

BlasCall::~BlasCall() {
  if (programs_threads_ != 0)
    omp_set_num_threads(programs_threads_);
}

} // namespace graft
