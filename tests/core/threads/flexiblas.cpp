// Stands for FlexiBLAS over an OpenBLAS on OpenMP, on a node with 64 cores. It prints the threads
// that calls of BLAS would start.
#include "core/blas_threads.hpp"

#include <atomic>
#include <cstdio>
#include <future>

thread_local int openmp_threads = 64; // NOLINT(misc-use-internal-linkage)

namespace {

std::atomic<int> latest_threads{64};

int call() {
  const graft::BlasCall scope;
  return openmp_threads;
}

int call_in_new_thread() { return std::async(std::launch::async, call).get(); }

} // namespace

extern "C" {
int flexiblas_get_num_threads() { return latest_threads; }
int flexiblas_current_backend(char *name, std::size_t length) {
  return std::snprintf(name, length, "OPENBLAS-OPENMP");
}
void openblas_set_num_threads(int threads) { latest_threads = openmp_threads = threads; }
void MKL_Set_Num_Threads(int threads) { openblas_set_num_threads(threads); }
}

int main() {
  const auto show = [](const char *when) {
    const int here = call();
    std::printf("%s %d and %d, ", when, here, call_in_new_thread());
  };
  show("first");
  {
    const graft::SerialBlas serial;
    show("serial");
  }
  show("then");
  std::printf("own loops %d\n", openmp_threads);
}
