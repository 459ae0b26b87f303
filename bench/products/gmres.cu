// GMRES, against the same algorithm on cuSPARSE and cuBLAS.
#include "api/device.hpp"
#include "cusparse.cuh"

#include <graft/krylov.hpp>

namespace bench {
namespace {

constexpr int restart = 30, cycles = 2;

using Projection = graft::detail::GmresProjection<double>;
using Multiply = SparsePeers<double>::Multiply;

// It has Graft's kernel for the scalars, and never waits for the host. Each of the two passes over
// the basis is one GEMM or two GEMVs.
struct PeerGmres {
  explicit PeerGmres(size_t n) : n(n), stride((n + 31) / 32 * 32) {
    basis = basis_storage.matrix(restart + 3, stride);
    small = {small_storage.matrix(Projection::rows_for(restart), 2 * restart + 2),
             columns.reserve(1), restart};
    zero = graft::load(gpu, constants, std::vector{0.0, 1.0, -1.0});
    progress.reserve(1);
  }

  void gemv(cublasOperation_t op, int count, const double *alpha, const double *in, int in_step,
            const double *beta, double *out, int out_step) {
    VENDOR(cublasDgemv, blas, op, n, count, alpha, basis.data, stride, in, in_step, beta, out,
           out_step);
  }

  void extend(const Multiply &multiply, int j, bool dots_by_gemm, bool combines_by_gemm) {
    const double *one = zero + 1;
    double *u = basis.row(j), *w = basis.row(j + 1), *spare = basis.row(restart + 1);
    double *dots = small.rows.row(Projection::dots), *weights = small.rows.row(Projection::weights);
    if (j < restart)
      multiply(u, w);
    if (j < restart && dots_by_gemm)
      VENDOR(cublasDgemm, blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, j + 2, n, one, u, stride, basis.data,
             stride, zero, dots, 2);
    else
      gemv(CUBLAS_OP_T, j + 1, one, u, 1, zero, dots, 2);
    if (j < restart && !dots_by_gemm)
      gemv(CUBLAS_OP_T, j + 2, one, w, 1, zero, dots + 1, 2);
    gpu.for_each(1, [=, small = small, lane = progress.data()] __device__(size_t) {
      small.extend(0, *lane, j);
    });
    if (j == restart)
      return;
    if (combines_by_gemm) {
      VENDOR(cublasDgemm, blas, CUBLAS_OP_N, CUBLAS_OP_T, n, 2, j + 2, one, basis.data, stride,
             weights, 2, zero, spare, stride);
      gpu.copy(graft::as_row(spare, stride + n), graft::as_row(u, stride + n));
      return;
    }
    gemv(CUBLAS_OP_N, j + 1, one, weights + 1, 2, weights + 2 * j + 3, w, 1);
    if (j > 0)
      gemv(CUBLAS_OP_N, j, one, weights, 2, weights + 2 * j, u, 1);
  }

  // The basis starts from A x - b, so the step is subtracted.
  void solve(const Multiply &multiply, const double *b, double *x, bool dots_by_gemm,
             bool combines_by_gemm) {
    const double *one = zero + 1, *minus_one = zero + 2;
    double *norm = small.rows.row(Projection::dots), *weights = small.rows.row(Projection::weights);
    VENDOR(cublasSetPointerMode, blas, CUBLAS_POINTER_MODE_DEVICE);
    for (int cycle = 0;; ++cycle) {
      multiply(x, basis.data);
      VENDOR(cublasDaxpy, blas, n, minus_one, b, 1, basis.data, 1);
      VENDOR(cublasDnrm2, blas, n, basis.data, 1, norm);
      if (cycle == cycles)
        break;
      gpu.for_each(1, [=, small = small, lane = progress.data()] __device__(size_t) {
        *lane = {{0, INT_MAX}};
        lane->b_norm = 1;
        lane->judge(*norm);
        small.start(0, true, *norm);
      });
      VENDOR(cublasDscal, blas, n, weights, basis.data, 1);
      for (int j = 0; j <= restart; ++j)
        extend(multiply, j, dots_by_gemm, combines_by_gemm);
      gpu.for_each(1, [small = small] __device__(size_t) { small.solve(0, restart, 1); });
      gemv(CUBLAS_OP_N, restart, minus_one, weights, 1, one, x, 1);
    }
    VENDOR(cublasSetPointerMode, blas, CUBLAS_POINTER_MODE_HOST);
    gpu.synchronize();
  }

  Gpu &gpu = handles().gpu;
  cublasHandle_t blas = handles().blas;
  size_t n, stride;
  DeviceBuffer<> basis_storage, small_storage, constants;
  DeviceBuffer<int> columns;
  DeviceBuffer<graft::detail::KrylovProgress<double>> progress;
  graft::Matrix basis;
  Projection small{};
  const double *zero;
};

Multiply fastest_of(SparsePeers<double> &peers, const double *x, double *y) {
  Multiply fastest;
  double least = graft::infinity;
  for (const auto &ways : {peers.with_blocks(), peers.with_rows()})
    for (const Multiply &multiply : ways)
      if (const double seconds = seconds_per_queued_call([&](size_t) { multiply(x, y); });
          seconds < least)
        std::tie(least, fastest) = std::pair(seconds, multiply);
  return fastest;
}

void compare_gmres(const Table &table, const graft::Bsr<double> &a) {
  Gpu &gpu = handles().gpu;
  const size_t n = a.rows;
  DeviceBuffer<> right, solution, peer_solution;
  gsl_vector b = gsl_vector_of(scattered(right, n), n), x = gsl_vector_of(solution.reserve(n), n);
  const auto per_iteration = [&](double *guess, const std::function<void()> &solve) {
    const auto clear = [&] {
      graft::fill(gpu, graft::as_row(guess, n), 0.0);
      gpu.synchronize();
    };
    return median_seconds(3, clear, solve) / (restart * cycles);
  };

  graft_krylov *solver = nullptr;
  require_success(graft_krylov_alloc(&solver, GRAFT_GMRES, operator_of(a).get(), nullptr));
  require_success(graft_krylov_set_max_iterations(solver, restart * cycles));
  const double ours = per_iteration(x.data, [&] {
    require(graft_krylov_solve_device(solver, &b, &x, gpu.stream()) == GRAFT_NOT_CONVERGED,
            graft_last_error());
  });
  graft_krylov_free(solver);

  SparsePeers<double> peers(a);
  double *peer_x = peer_solution.reserve(n);
  const Multiply multiply = fastest_of(peers, b.data, peer_x);
  PeerGmres peer(n);
  std::vector<double> seconds{ours};
  for (const bool dots_by_gemm : {false, true})
    for (const bool combines_by_gemm : {false, true}) {
      seconds.push_back(per_iteration(
          peer_x, [&] { peer.solve(multiply, b.data, peer_x, dots_by_gemm, combines_by_gemm); }));
      require_close(peer_x, x.data, n, 1e-8, "the iterate of GMRES");
    }
  table.row(a.block, seconds,
            {static_cast<double>(n), *std::min_element(seconds.begin() + 1, seconds.end()) / ours});
}

} // namespace

void time_gmres() {
  if (!introduce_on_gpu("GMRES(30)"))
    return;
  for (const int megabytes : {10, 100, 1000}) {
    const std::string name = "GMRES on " + std::to_string(megabytes) + " MB";
    const Table table(
        name, name + ", a stencil with blocks of size n, in microseconds per iteration",
        {"Graft", "GEMV GEMV", "GEMV GEMM", "GEMM GEMV", "GEMM GEMM"}, {"unknowns", "gain"});
    for (const int block : {1, 3, 4, 8, 16})
      compare_gmres(table,
                    graft::make_stencil<double>(block, megabytes * 1e6, graft::thread_share()));
  }
}

} // namespace bench
