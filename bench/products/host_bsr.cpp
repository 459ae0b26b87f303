// The CPU's block-sparse product, against the memory's bandwidth and against GSL.
#include "api/device.hpp"
#include "parts.hpp"

#include <graft/device.h>

#include <gsl/gsl_spblas.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace bench {
namespace {

using graft::Bsr;
using std::size_t;

constexpr double matrix_bytes = 2e9;

double seconds_of(const std::function<void()> &run) {
  return median_seconds(
      7, [] {}, run);
}

// Each thread reads Streams places at once, since one alone does not fill a core's queues.
template <size_t Streams>
double read_bandwidth(const Bsr<double> &a, int threads) {
  constexpr size_t piece = size_t{1} << 17, length = piece / Streams;
  const size_t pieces = a.indices.size() * a.block_area() / piece;
  std::vector<double> sums(pieces);
  const double seconds = seconds_of([&] {
    std::atomic<size_t> next{0};
    graft::Cpu::run_in_parts(threads, threads, [&](size_t /*thread*/, size_t /*end*/) {
      graft::detail::run_vectorised([&] {
        for (size_t k = next++; k < pieces; k = next++) {
          const double *values = a.values.data() + k * piece;
          std::array<double, 8> total{};
          for (size_t i = 0; i < length; i += total.size())
            for (size_t stream = 0; stream < Streams; ++stream) {
              __builtin_prefetch(values + stream * length + i + 512 / Streams, 0, 2);
              GRAFT_SIMD
              for (size_t lane = 0; lane < total.size(); ++lane)
                total[lane] += values[stream * length + i + lane];
            }
          sums[k] = std::accumulate(total.begin(), total.end(), 0.0);
        }
      });
    });
  });
  require(std::isfinite(sums.back()), "the sum of the values");
  return static_cast<double>(pieces * piece * sizeof(double)) / seconds;
}

std::unique_ptr<gsl_spmatrix, void (*)(gsl_spmatrix *)> for_gsl(const Bsr<double> &a) {
  const size_t size = a.block;
  gsl_spmatrix *m = gsl_spmatrix_alloc_nzmax(a.rows, a.columns, a.indices.size() * a.block_area(),
                                             GSL_SPMATRIX_CSR);
  for (size_t i = 0; i < a.rows; ++i) {
    m->p[i] = static_cast<int>(m->nz);
    for (std::int64_t k = a.starts[i / size]; k < a.starts[i / size + 1]; ++k)
      for (size_t j = 0; j < size; ++j, ++m->nz) {
        m->i[m->nz] = static_cast<int>(a.indices[k] * size + j);
        m->data[m->nz] = a.block_at(k)[i % size * size + j];
      }
  }
  m->p[a.rows] = static_cast<int>(m->nz);
  return {m, gsl_spmatrix_free};
}

} // namespace

void time_host_bsr() {
  graft_set_device("cpu");
  introduce("Block-sparse products on the CPU");
  const int cores = graft::thread_share();
  const Table table(
      "cpu",
      graft::detail::join("Stencils of 2 GB with blocks of size n, in microseconds, on ", cores,
                          " cores"),
      {"floor", "Graft", "one core", "GSL"}, {"read GB/s", "share, %", "GSL/Graft", "GSL/core"});
  for (const int block : {2, 3, 4, 5, 8, 16, 32, 64}) {
    const Bsr<double> a = graft::make_stencil<double>(block, matrix_bytes, cores);
    std::vector<double> x(a.values.data(), a.values.data() + a.rows), y(a.rows), expected(a.rows);
    gsl_vector_view in = gsl_vector_view_array(x.data(), a.rows),
                    out = gsl_vector_view_array(y.data(), a.rows);
    const double gsl = median_seconds(
        3, [] {},
        [&, m = std::shared_ptr<gsl_spmatrix>(for_gsl(a))] {
          gsl_spblas_dgemv(CblasNoTrans, 1, m.get(), &in.vector, 0, &out.vector);
        });
    expected = y;
    const auto time_on = [&](int threads) {
      setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), 1);
      const Operator made = operator_of(a);
      std::fill(y.begin(), y.end(), none);
      const double seconds = seconds_of([&] {
        require_success(
            graft_operator_apply(CblasNoTrans, 1, made.get(), &in.vector, 0, &out.vector));
      });
      require(std::equal(y.begin(), y.end(), expected.begin(),
                         [](double p, double q) { return std::fabs(p - q) < 1e-12; }),
              "the product");
      return seconds;
    };
    const double one = block == 4 ? time_on(1) : none, all = time_on(cores);
    const double bandwidth = std::max(read_bandwidth<1>(a, cores), read_bandwidth<4>(a, cores));
    const double floor = graft::product_bytes(a) / bandwidth;
    table.row(block, {floor, all, one, gsl},
              {bandwidth / 1e9, 100 * floor / all, gsl / all, gsl / one});
  }
}

} // namespace bench
