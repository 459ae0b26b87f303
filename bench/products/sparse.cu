// The block-sparse product and GMRES, against cuSPARSE and cuBLAS.
#include "api/device.hpp"
#include "cusparse.cuh"
#include "io/sparse_matrix.hpp"

#include <graft/krylov.hpp>

#include <filesystem>

namespace bench {
namespace {

using graft::Bsr;

class Comparison {
public:
  Comparison(const std::string &name, const std::string &caption, std::vector<double> &gains)
      : table_(name, caption + ", with blocks of size n, in microseconds",
               {"floor", "Graft", "best BSR", "best CSR"}, {"share, %", "gain"}),
        gains_(gains) {}

  template <class T>
  void add(const Bsr<T> &a) {
    const Operator ours = operator_of(a);
    SparsePeers<T> peers(a);
    DeviceBuffer<T> input, output, peer_output;
    auto x = gsl_vector_of(scattered(input, a.rows), a.rows),
         y = gsl_vector_of(output.reserve(a.rows), a.rows);
    const double seconds = seconds_per_queued_call([&](size_t) {
      require_success(for_precision<T>(graft_operator_apply_float_device,
                                       graft_operator_apply_device)(CblasNoTrans, 1, ours.get(), &x,
                                                                    0, &y, handles().gpu.stream()));
    });
    const auto best_of = [&](const auto &ways) {
      double best = none;
      for (const auto &multiply : ways) {
        best = std::fmin(best, seconds_per_queued_call(
                                   [&](size_t) { multiply(x.data, peer_output.reserve(a.rows)); }));
        require_close(peer_output.data(), y.data, a.rows, rounding<T>, "a sparse product");
      }
      return best;
    };
    const double blocks = best_of(peers.with_blocks()), rows = best_of(peers.with_rows());
    const double floor = graft::product_bytes(a) / read_bandwidth();
    gains_.push_back(std::fmin(blocks, rows) / seconds);
    table_.row(a.block, {floor, seconds, blocks, rows}, {100 * floor / seconds, gains_.back()});
  }

private:
  Table table_;
  std::vector<double> &gains_;
};

void summarise(const std::vector<double> &gains) {
  double logarithms = 0;
  for (const double gain : gains)
    logarithms += std::log(gain);
  std::printf("gain over the best of cuSPARSE in %zu cases: least %.2f, geometric mean %.2f\n",
              gains.size(), *std::min_element(gains.begin(), gains.end()),
              std::exp(logarithms / gains.size()));
}

template <class T>
void time_stencils_in(const std::vector<int> &sizes) {
  std::vector<double> gains;
  Comparison comparison("BSR " + precision<T>, "Stencils of 1 GB in " + precision<T>, gains);
  for (const int block : sizes)
    comparison.add(graft::make_stencil<T>(block, 1e9, graft::thread_share()));
  summarise(gains);
}

Bsr<double> promoted(const graft::Csr<double> &pattern, int block) {
  return graft::assemble<double>(
      {pattern.rows * block, pattern.columns * block, block}, graft::thread_share(),
      [&](size_t row, auto add) {
        std::for_each(&pattern.indices[0] + pattern.starts[row],
                      &pattern.indices[0] + pattern.starts[row + 1], add);
      },
      graft::scatter_values<double>);
}

// Graft's algorithm, with the library calls that it needs and no more. It never waits for the host.
void peer_gmres(const SparsePeers<double>::Multiply &multiply, graft::Matrix basis,
                graft::detail::GmresProjection<double> small, int cycles, const double *b,
                double *x, const double *constants, graft::detail::Progress<double> *progress) {
  using Row = graft::detail::GmresProjection<double>;
  Gpu &gpu = handles().gpu;
  const cublasHandle_t blas = handles().blas;
  const int n = basis.columns, restart = basis.rows - 1;
  const double *zero = constants, *one = constants + 1, *minus_one = constants + 2;
  double *first = small.rows.row(Row::first_pass), *second = small.rows.row(Row::second_pass),
         *weights = small.rows.row(Row::weights);
  const auto gemv = [&](cublasOperation_t op, int count, const double *alpha, const double *in,
                        const double *beta, double *out) {
    VENDOR(cublasDgemv, blas, op, n, count, alpha, basis.data, basis.stride, in, 1, beta, out, 1);
  };
  VENDOR(cublasSetPointerMode, blas, CUBLAS_POINTER_MODE_DEVICE);
  for (int cycle = 0;; ++cycle) {
    multiply(x, basis.data);
    VENDOR(cublasDaxpy, blas, n, minus_one, b, 1, basis.data, 1);
    VENDOR(cublasDnrm2, blas, n, basis.data, 1, first);
    if (cycle == cycles)
      break;
    gpu.for_each(1, [=] __device__(size_t) {
      *progress = {{0, INT_MAX}, GRAFT_INCOMPLETE, true};
      progress->b_norm = 1;
      small.start(0, true, *first);
    });
    VENDOR(cublasDscal, blas, n, weights, basis.data, 1);
    for (int j = 0; j < restart; ++j) {
      double *w = basis.row(j + 1);
      multiply(basis.row(j), w);
      gemv(CUBLAS_OP_T, j + 2, one, w, zero, first);
      gemv(CUBLAS_OP_N, j + 1, minus_one, first, one, w);
      gemv(CUBLAS_OP_T, j + 2, one, w, zero, second);
      gpu.for_each(1, [=] __device__(size_t) { small.extend(0, *progress, j); });
      if (j + 1 < restart)
        gemv(CUBLAS_OP_N, j + 1, one, weights, weights + j + 1, w);
    }
    gpu.for_each(1, [=] __device__(size_t) { small.solve(0, restart, 1); });
    gemv(CUBLAS_OP_N, restart, minus_one, weights, one, x);
  }
  VENDOR(cublasSetPointerMode, blas, CUBLAS_POINTER_MODE_HOST);
  gpu.synchronize();
}

void compare_gmres(const Table &table, const Bsr<double> &a) {
  constexpr int restart = 30, cycles = 2;
  Gpu &gpu = handles().gpu;
  const size_t n = a.rows;
  DeviceBuffer<> right, solution, peer_solution, basis, small, constants;
  DeviceBuffer<int> columns;
  DeviceBuffer<graft::detail::Progress<double>> progress;
  gsl_vector b = gsl_vector_of(scattered(right, n), n), x = gsl_vector_of(solution.reserve(n), n);
  const auto per_iteration = [&](double *guess, const std::function<void()> &solve) {
    const auto clear = [&] {
      graft::fill(gpu, graft::as_row(guess, n), 0.0);
      gpu.synchronize();
    };
    return median_seconds(5, clear, solve) / (restart * cycles);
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
  double peer = none;
  graft::load(gpu, constants, std::vector{0.0, 1.0, -1.0});
  for (const auto &ways : {peers.with_blocks(), peers.with_rows()})
    for (const auto &multiply : ways) {
      peer = std::fmin(
          peer, per_iteration(peer_solution.reserve(n), [&] {
            peer_gmres(multiply,
                       basis.matrix(restart + 1, (n + 31) / 32 * 32).block(0, 0, restart + 1, n),
                       {small.matrix(2 * restart, restart + 1), columns.reserve(1)}, cycles, b.data,
                       peer_solution.data(), constants.data(), progress.reserve(1));
          }));
      require_close(peer_solution.data(), x.data, n, 1e-8, "the iterate of GMRES");
    }
  table.row(a.block, {ours, peer}, {static_cast<double>(n), peer / ours});
}

} // namespace

void time_stencils() {
  if (!introduce_on_gpu("Block-sparse products of stencils"))
    return;
  std::vector<int> every(64);
  std::iota(every.begin(), every.end(), 1);
  every.insert(every.end(), {127, 128});
  time_stencils_in<double>(every);
  time_stencils_in<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 16, 17, 24, 32, 35, 48, 63, 64, 128});
}

void time_real_matrices() {
  const char *data = std::getenv("GRAFT_TEST_DATA");
  if (data == nullptr)
    return void(std::puts("\n== Real sparse matrices: skipped without GRAFT_TEST_DATA"));
  if (!introduce_on_gpu("Block-sparse products of real matrices"))
    return;
  std::vector<double> gains;
  for (const auto &file :
       std::filesystem::directory_iterator(std::filesystem::path(data) / "sparse"))
    if (file.path().extension() == ".mtx") {
      const graft::Csr<double> pattern = graft::io::read_sparse(file.path());
      Comparison comparison(file.path().stem(), file.path().stem(), gains);
      for (const int block : {1, 2, 3, 4, 5, 7, 8, 12, 16, 24, 32, 45, 64})
        comparison.add(promoted(pattern, block));
    }
  summarise(gains);
}

void time_gmres() {
  if (!introduce_on_gpu("GMRES(30)"))
    return;
  for (const int megabytes : {10, 100, 1000}) {
    const std::string name = "GMRES on " + std::to_string(megabytes) + " MB";
    const Table table(name,
                      name + ", a stencil with blocks of size n, in microseconds per iteration",
                      {"Graft", "libraries"}, {"unknowns", "gain"});
    for (const int block : {1, 3, 4, 8, 16})
      compare_gmres(table,
                    graft::make_stencil<double>(block, megabytes * 1e6, graft::thread_share()));
  }
}

} // namespace bench
