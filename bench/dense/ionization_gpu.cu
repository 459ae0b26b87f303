#include "ionization.hpp"
#include "on_gpu.hpp"
#include "vendor.cuh"

namespace bench {
namespace {

// The example's functors around cuBLAS. The host learns one number per iteration: how many cells
// are left. cuBLAS factors the row-major matrices as their transposes, which spares it a pass.
struct CublasIteration {
  CublasIteration(size_t cells, size_t n)
      : batch(cells, n, matrices.reserve(cells * n * n), vectors.reserve(cells * n), n) {
    lists.reserve(2 * cells);
    counter.reserve(1);
    left.reserve(1);
  }

  void run(const gas &resident) {
    int *active = lists.data();
    int *next = active + resident.ncells;
    int count = static_cast<int>(resident.ncells);
    gpu().for_each(count, [=] __device__(size_t k) { active[k] = static_cast<int>(k); });
    for (int iteration = 0; iteration < MAXITERATIONS && count > 0; ++iteration) {
      count = step(resident, count, active, next);
      std::swap(active, next);
    }
    require(count == 0, "the iteration on cuBLAS did not converge");
  }

  int step(const gas &resident, int count, const int *active, int *next) {
    const Assemble assemble{resident};
    const Update update{resident};
    const size_t n = resident.nions;
    double *a = matrices.data();
    double *b = vectors.data();
    int *kept = counter.data();
    VENDOR(cudaMemsetAsync, a, 0, count * n * n * sizeof(double), gpu().stream());
    VENDOR(cudaMemsetAsync, b, 0, count * n * sizeof(double), gpu().stream());
    gpu().for_each_team(count, [=] __device__(Gpu::Team team, size_t k) {
      assemble(team, active[k], graft::Matrix(a + k * n * n, n, n), b + k * n);
      if (k == 0 && team.is_leader())
        *kept = 0;
    });
    batch.solve(count, CUBLAS_OP_T);
    gpu().for_each_team(count, [=] __device__(Gpu::Team team, size_t k) {
      if (!update(team, active[k], b + k * n) && team.is_leader())
        next[atomicAdd(kept, 1)] = active[k];
    });
    gpu().copy(graft::as_row(kept, 1), left.matrix(1, 1));
    gpu().synchronize();
    return *left.data();
  }

  DeviceBuffer<> matrices, vectors;
  DeviceBuffer<int> lists, counter;
  graft::Buffer<Gpu::Pinned, int> left;
  CublasBatch batch;
};

} // namespace

double time_resident_on_gpu(gas &host) { return time_resident(gpu(), host); }

double time_resident_on_cublas(gas &host) {
  CublasIteration iteration(host.ncells, host.nions);
  return time_resident(gpu(), host, [&](const gas &resident) { iteration.run(resident); });
}

} // namespace bench
