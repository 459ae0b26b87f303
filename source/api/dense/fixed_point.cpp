#include <graft/fixed_point.h>

#include "api/dense/arguments.hpp"
#include "api/dense/routing.hpp"
#include "core/blas_threads.hpp"

#include <atomic>

using namespace graft;

namespace {

// Systems that are assembled, solved and used while they are in a core's cache.
constexpr size_t cached_bytes = size_t{1} << 19;
// Enough for a batch to share among threads, or to stream through a GPU.
constexpr size_t shared_bytes = size_t{1} << 26;
// Enough to fill a card with teams several times over.
constexpr size_t resident_bytes = size_t{1} << 30;

// Each thread takes a range of cells through all its iterations, and then the next range.
void iterate_in_threads(const CellRequest &all, int threads) {
  const size_t range = std::clamp<size_t>(all.count / 8 / threads, 1, 4096);
  std::atomic<size_t> next{0};
  const SerialBlas serial;
  Cpu::run_in_parts(threads, threads, [&](size_t /*thread*/, size_t /*end*/) {
    const DenseLease cpu(cpu_device, 0);
    CellRequest some = all;
    some.piece_bytes = cached_bytes;
    try {
      while ((some.first = next.fetch_add(range)) < all.count) {
        some.count = std::min(range, all.count - some.first);
        cpu->iterate(some, {});
      }
    } catch (...) {
      next = all.count;
      throw;
    }
  });
}

void iterate_on_host(CellRequest request, int threads) {
  if (threads < 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "threads is ", threads, ", expected at least 0");
  const bool may_use_cpu = choose_device(false) == cpu_device;
  const int share = thread_share();
  threads = static_cast<int>(std::min<size_t>(threads == 0 ? share : threads, request.count));
  if (threads > 1 && may_use_cpu && !gpu_is_faster_for(request.n, false))
    return iterate_in_threads(request, threads);

  const bool is_alone =
      may_use_cpu && share == 1 && !gpu_is_faster_for(request.n, false, request.count);
  request.piece_bytes = is_alone ? cached_bytes : shared_bytes;
  DenseLease(cpu_device, 0)->iterate(request, [](const Batch &batch, graft_status *status) {
    std::fill_n(status, batch.count, undecided);
    solve_from_host(batch, status);
  });
}

void iterate_on_device(CellRequest request, void *stream) {
  const DenseLease gpu(current_gpu(), 0, stream);
  request.piece_bytes = std::min(gpu.limits().kept_bytes / 4, resident_bytes);
  gpu->iterate(request, {});
}

template <class Iterate, class Last>
graft_status run(CellRequest request, Iterate iterate, Last last) {
  return guard_members("cell", request.count, request.status, [&](graft_status *codes) {
    std::vector<int> own(request.iterations == nullptr ? request.count : 0);
    request.status = codes;
    request.iterations = own.empty() ? request.iterations : own.data();
    std::fill_n(request.iterations, request.count, 0);
    checked_count("n", request.n, 1);
    require("assemble", request.assemble);
    require("update", request.update);
    if (request.max_iterations < 1)
      throw Error(GRAFT_INVALID_ARGUMENT, "max_iterations is ", request.max_iterations,
                  ", expected at least 1");
    iterate(request, last);
  });
}

} // namespace

graft_status graft_fixed_point(size_t cells, size_t n, int max_iterations, graft_cells_fn assemble,
                               graft_cells_fn update, void *data, graft_status *status,
                               int *iterations, int threads) {
  return run({0, cells, n, max_iterations, assemble, update, data, 0, status, iterations},
             iterate_on_host, threads);
}

graft_status graft_fixed_point_device(size_t cells, size_t n, int max_iterations,
                                      graft_cells_fn assemble, graft_cells_fn update, void *data,
                                      graft_status *status, int *iterations, void *stream) {
  return run({0, cells, n, max_iterations, assemble, update, data, 0, status, iterations},
             iterate_on_device, stream);
}
