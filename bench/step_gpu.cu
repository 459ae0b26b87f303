// The peer is the published pipeline (Minson and Jost) in plain cuRAND and cuBLAS calls: normals,
// DTRMM, add, DGEMM, norm, accept or reject. Nothing in its loop waits for the host.
#include "step.hpp"

#include <graft/gpu.hpp>

#include <cublas_v2.h>
#include <curand.h>

namespace {

using namespace bench;
using graft::Gpu;

constexpr int chains = 32768;
constexpr int runs = 5;

// Matrices are rows x chains. A block takes 32 chains and its warps share the rows, which keeps
// accesses coalesced and enough of them in flight to run at memory speed.
constexpr int lanes = 32;
constexpr int warps = 8;
constexpr dim3 block(lanes, warps);

__global__ void score(int n, int m, const double *__restrict__ y,
                      const graft::Marginal *__restrict__ prior,
                      const double *__restrict__ predicted, const double *__restrict__ data,
                      graft::Pair *density) {
  __shared__ graft::Pair partial[warps][lanes];
  const size_t j = blockIdx.x * lanes + threadIdx.x;
  double log_likelihood = 0;
#pragma unroll 8
  for (int i = threadIdx.y; i < m; i += warps) {
    const double residual = predicted[size_t(i) * chains + j] - data[i];
    log_likelihood -= residual * residual / 2;
  }
  double log_prior = 0;
#pragma unroll 4
  for (int i = threadIdx.y; i < n; i += warps)
    log_prior += prior[i].log_density(y[size_t(i) * chains + j]);
  partial[threadIdx.y][threadIdx.x] = {log_prior + log_likelihood, log_likelihood};
  __syncthreads();
  if (threadIdx.y != 0)
    return;
  const double constant = -m * graft::log_two_pi / 2;
  graft::Pair total{constant, constant};
  for (int warp = 0; warp < warps; ++warp)
    total = total + partial[warp][threadIdx.x];
  density[j] = total;
}

__global__ void accept_reject(int n, const double *__restrict__ y, const graft::Pair *py,
                              const double *u, double *__restrict__ x, graft::Pair *px,
                              unsigned long long *accepted) {
  const size_t j = blockIdx.x * lanes + threadIdx.x;
  const bool accept = log(u[j]) <= py[j].first - px[j].first;
  __syncthreads();
  if (!accept)
    return;
#pragma unroll 8
  for (int i = threadIdx.y; i < n; i += warps)
    x[size_t(i) * chains + j] = y[size_t(i) * chains + j];
  if (threadIdx.y == 0) {
    px[j] = py[j];
    atomicAdd(accepted, 1ULL);
  }
}

WalkResult run_published_pipeline(const WalkProblem &problem, double scale) {
  const int n = static_cast<int>(problem.parameters);
  const int m = static_cast<int>(problem.observations);
  const size_t size = size_t(n) * chains;
  const double one = 1;
  const double zero = 0;

  Gpu gpu; // for memory and a stream only
  graft::Buffer<Gpu> green, data, factor, start, x, y, z, predicted, u;
  graft::Buffer<Gpu, graft::Marginal> prior;
  graft::Buffer<Gpu, graft::Pair> px, py;
  graft::Buffer<Gpu, unsigned long long> accepted;
  load(gpu, green, problem.green);
  load(gpu, data, problem.data);
  load(gpu, factor, problem.factor);
  load(gpu, prior, problem.prior);
  load(gpu, start, problem.start(chains));

  cublasHandle_t blas;
  curandGenerator_t generator;
  require(cublasCreate(&blas) == 0 && cublasSetStream(blas, gpu.stream()) == 0 &&
              curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10) == 0 &&
              curandSetStream(generator, gpu.stream()) == 0,
          "the peer's set-up");

  const auto evaluate = [&](const double *at, graft::Pair *density) {
    cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, chains, m, n, &one, at, chains, green.data(), n,
                &zero, predicted.reserve(size_t(m) * chains), chains);
    score<<<chains / lanes, block, 0, gpu.stream()>>>(n, m, at, prior.data(), predicted.data(),
                                                      data.data(), density);
  };
  const auto rewind = [&] {
    gpu.copy(start.matrix(n, chains), x.matrix(n, chains));
    fill(gpu, accepted.matrix(1, 1), 0ULL);
    evaluate(x.data(), px.reserve(chains));
    gpu.synchronize();
  };
  const auto run = [&] {
    for (size_t step = 0; step < stage_steps; ++step) {
      curandGenerateNormalDouble(generator, z.reserve(size), size, 0, 1);
      cublasDtrmm(blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                  CUBLAS_DIAG_NON_UNIT, chains, n, &scale, factor.data(), n, z.data(), chains,
                  y.reserve(size), chains);
      cublasDaxpy(blas, static_cast<int>(size), &one, x.data(), 1, y.data(), 1);
      evaluate(y.data(), py.reserve(chains));
      curandGenerateUniformDouble(generator, u.reserve(chains), chains);
      accept_reject<<<chains / lanes, block, 0, gpu.stream()>>>(
          n, y.data(), py.data(), u.data(), x.data(), px.data(), accepted.data());
    }
    gpu.synchronize();
  };
  const double seconds = median_seconds(runs, rewind, run);
  curandDestroyGenerator(generator);
  cublasDestroy(blas);

  unsigned long long count = 0;
  gpu.copy(accepted.matrix(1, 1), graft::as_row(&count, 1));
  const graft::ConstMatrix densities(&px.data()->first, chains, 2);
  const std::vector<double> log_likelihood = to_host(gpu, densities.column(1));
  return {seconds / stage_steps, count, log_likelihood};
}

} // namespace

int main() {
  introduce("One random-walk step of 32,768 chains on the GPU, beside the published pipeline");
  if (has_gpu())
    compare_steps<Gpu>(run_published_pipeline, {chains, chains, runs});
  else
    std::puts("skipped: no GPU");
}
