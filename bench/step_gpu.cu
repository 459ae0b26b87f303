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
constexpr int block = 128;
constexpr int runs = 5;

// One thread per chain. Matrices are rows x chains, so every access is coalesced.
__global__ void score(int n, int m, const double *__restrict__ y, const graft::Marginal *prior,
                      const double *__restrict__ predicted, const double *__restrict__ data,
                      graft::Pair *density) {
  const size_t j = blockIdx.x * block + threadIdx.x;
  double misfit = 0;
#pragma unroll 16
  for (int i = 0; i < m; ++i) {
    const double residual = predicted[size_t(i) * chains + j] - data[i];
    misfit += residual * residual;
  }
  double log_prior = 0;
#pragma unroll 16
  for (int i = 0; i < n; ++i)
    log_prior += prior[i].log_density(y[size_t(i) * chains + j]);
  const double log_likelihood = -(misfit + m * graft::log_two_pi) / 2;
  density[j] = {log_prior + log_likelihood, log_likelihood};
}

__global__ void accept_reject(int n, const double *__restrict__ y, const graft::Pair *py,
                              const double *u, double *__restrict__ x, graft::Pair *px,
                              unsigned long long *accepted) {
  const size_t j = blockIdx.x * block + threadIdx.x;
  if (!(log(u[j]) <= py[j].first - px[j].first))
    return;
  px[j] = py[j];
#pragma unroll 16
  for (int i = 0; i < n; ++i)
    x[size_t(i) * chains + j] = y[size_t(i) * chains + j];
  atomicAdd(accepted, 1ULL);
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
    score<<<chains / block, block, 0, gpu.stream()>>>(n, m, at, prior.data(), predicted.data(),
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
      accept_reject<<<chains / block, block, 0, gpu.stream()>>>(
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
