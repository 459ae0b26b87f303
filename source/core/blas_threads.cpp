#include "core/blas_threads.hpp"

#include <cstdlib>
#include <mutex>

// Null unless the BLAS in use has them.
extern "C" {
__attribute__((weak)) int openblas_get_num_threads();
__attribute__((weak)) void openblas_set_num_threads(int threads);
__attribute__((weak)) int MKL_Get_Max_Threads();
__attribute__((weak)) void MKL_Set_Num_Threads(int threads);
}

namespace graft {
namespace {

std::mutex mutex;
int serial_scopes = 0;
int threads_afterwards = 1;

void set_threads(int threads) {
  if (threads == blas_threads())
    return;
  if (openblas_set_num_threads != nullptr)
    openblas_set_num_threads(threads);
  if (MKL_Set_Num_Threads != nullptr)
    MKL_Set_Num_Threads(threads);
}

} // namespace

int blas_threads(int if_unknown) {
  if (openblas_get_num_threads != nullptr)
    return openblas_get_num_threads();
  return MKL_Get_Max_Threads != nullptr ? MKL_Get_Max_Threads() : if_unknown;
}

void limit_blas_threads(int threads) {
  if (std::getenv(MKL_Set_Num_Threads != nullptr ? "MKL_NUM_THREADS" : "OPENBLAS_NUM_THREADS") !=
      nullptr)
    return;
  const std::lock_guard lock(mutex);
  if (serial_scopes > 0)
    threads_afterwards = threads;
  else
    set_threads(threads);
}

SerialBlas::SerialBlas() {
  const std::lock_guard lock(mutex);
  if (serial_scopes++ == 0) {
    threads_afterwards = blas_threads();
    set_threads(1);
  }
}

SerialBlas::~SerialBlas() {
  const std::lock_guard lock(mutex);
  if (--serial_scopes == 0)
    set_threads(threads_afterwards);
}

} // namespace graft
