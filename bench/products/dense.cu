// GEMV, SYMV and the streamed GEMM, against cuBLAS.
#include "card.cuh"

#include <graft/legacy.h>

namespace bench {
namespace {

// Calls take the copies in turn, so that none is found in L2. One that is not aligned starts at
// entry (1, 1) of a matrix with an odd stride.
template <class T>
class Copies {
public:
  Copies(size_t n, bool is_aligned)
      : n_(n), stride_(is_aligned ? n : n + 3), size_((stride_ * (n + 1) + 63) / 64 * 64),
        count_((size_t{1} << 30) / (size_ * sizeof(T)) + 1),
        first_(scattered(storage_, count_ * size_) + (is_aligned ? 0 : stride_ + 1)),
        x(gsl_vector_of(scattered(x_, n), n)), y(gsl_vector_of(y_.reserve(n), n)),
        peer_y(peer_y_.reserve(n)) {}

  auto operator[](size_t call) const {
    return std::conditional_t<sizeof(T) == sizeof(double), gsl_matrix, gsl_matrix_float>{
        n_, n_, stride_, first_ + call % count_ * size_, nullptr, 0};
  }

  template <class Ours, class Peer>
  std::pair<double, double> compare(Ours ours, Peer peer) {
    ours((*this)[0]);
    peer((*this)[0]);
    require_close(y.data, peer_y, n_, rounding<T>, "a dense product");
    const auto time = [&](auto multiply) {
      return seconds_per_queued_call([&](size_t call) { multiply((*this)[call]); });
    };
    time(peer); // since the clocks take a while to rise after an allocation
    return {time(ours), time(peer)};
  }

private:
  size_t n_, stride_, size_, count_;
  DeviceBuffer<T> storage_, x_, y_, peer_y_;
  T *first_;

public:
  decltype(gsl_vector_of<T>(nullptr, 0)) x, y;
  T *peer_y;
};

std::string name_of(const std::string &work, bool is_aligned) {
  return work + (is_aligned ? " aligned" : " unaligned");
}

template <class T>
void time_gemv_in(bool is_aligned) {
  const std::string name = name_of("GEMV " + precision<T>, is_aligned);
  const Table table(name, name + ", in microseconds",
                    {"floor", "Graft N", "cuBLAS N", "Graft T", "cuBLAS T"}, {"gain N", "gain T"});
  for (const size_t n : {1024, 4096, 8192, 16384, 32000}) {
    Copies<T> data(n, is_aligned);
    const auto compare = [&](CBLAS_TRANSPOSE_t op) {
      const T one = 1, zero = 0;
      return data.compare(
          [&](const auto &a) {
            require_success(for_precision<T>(graft_sgemv_device, graft_dgemv_device)(
                op, 1, &a, &data.x, 0, &data.y, handles().gpu.stream()));
          },
          [&](const auto &a) {
            VENDOR(for_precision<T>(cublasSgemv, cublasDgemv), handles().blas,
                   op == CblasTrans ? CUBLAS_OP_N : CUBLAS_OP_T, n, n, &one, a.data, a.tda,
                   data.x.data, 1, &zero, data.peer_y, 1);
          });
    };
    const auto [plain, peer_plain] = compare(CblasNoTrans);
    const auto [transposed, peer_transposed] = compare(CblasTrans);
    table.row(n,
              {(n + 2.0) * n * sizeof(T) / read_bandwidth(), plain, peer_plain, transposed,
               peer_transposed},
              {peer_plain / plain, peer_transposed / transposed});
  }
}

template <class T>
void time_symv_in(bool is_aligned) {
  const std::string name = name_of("SYMV " + precision<T>, is_aligned);
  const Table table(
      name, name + ", in microseconds; the share is the worse triangle's, and the gain the smaller",
      {"floor", "Graft L", "Graft U", "cuBLAS L", "cuBLAS U", "atomics"}, {"share, %", "gain"});
  for (const size_t n : {1024, 1536, 2048, 4096, 6144, 8192, 12288, 16384, 24576, 32000}) {
    Copies<T> data(n, is_aligned);
    const auto compare = [&](CBLAS_UPLO_t triangle, cublasAtomicsMode_t atomics) {
      const T one = 1, zero = 0;
      VENDOR(cublasSetAtomicsMode, handles().blas, atomics);
      return data.compare(
          [&](const auto &a) {
            require_success(for_precision<T>(graft_ssymv_device, graft_dsymv_device)(
                triangle, 1, &a, &data.x, 0, &data.y, handles().gpu.stream()));
          },
          [&](const auto &a) {
            VENDOR(for_precision<T>(cublasSsymv, cublasDsymv), handles().blas,
                   triangle == CblasLower ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, n,
                   &one, a.data, a.tda, data.x.data, 1, &zero, data.peer_y, 1);
          });
    };
    const double atomics = compare(CblasUpper, CUBLAS_ATOMICS_ALLOWED).second;
    const auto [lower, peer_lower] = compare(CblasLower, CUBLAS_ATOMICS_NOT_ALLOWED);
    const auto [upper, peer_upper] = compare(CblasUpper, CUBLAS_ATOMICS_NOT_ALLOWED);
    const double floor = (n + 5.0) * n / 2 * sizeof(T) / read_bandwidth();
    table.row(
        n, {floor, lower, upper, peer_lower, peer_upper, atomics},
        {100 * floor / std::max(lower, upper), std::min(peer_lower / lower, peer_upper / upper)});
  }
}

} // namespace

void time_gemv() {
  if (introduce_on_gpu("GEMV"))
    for (const auto time : {time_gemv_in<double>, time_gemv_in<float>})
      for (const bool is_aligned : {true, false})
        time(is_aligned);
}

void time_symv() {
  if (introduce_on_gpu("SYMV"))
    for (const auto time : {time_symv_in<double>, time_symv_in<float>})
      for (const bool is_aligned : {true, false})
        time(is_aligned);
}

void time_gemm() {
  constexpr size_t n = 32768, bytes = 3 * n * n * sizeof(double);
  if (!introduce_on_gpu("GEMM from pinned host memory"))
    return;
  if (std::min(Gpu::memory_limit(), graft::Cpu::memory_limit()) < bytes + bytes / 2)
    return void(std::puts("skipped: it needs 36 GiB on the GPU and on the host"));
  Gpu &gpu = handles().gpu;
  const std::unique_ptr<gsl_matrix, void (*)(gsl_matrix *)> host(matrix_alloc_pinned(3 * n, n),
                                                                 matrix_free_pinned);
  require(host != nullptr, graft_last_error());
  const auto part = [&](size_t k) {
    return gsl_matrix_submatrix(host.get(), k * n, 0, n, n).matrix;
  };
  gsl_matrix a = part(0), b = part(1), c = part(2);
  DeviceBuffer<> storage;
  double *resident = scattered(storage, 3 * n * n);
  gpu.copy(graft::as_row(resident, 3 * n * n), graft::as_row(host->data, 3 * n * n));

  const double one = 1, zero = 0;
  const double peer = median_seconds(
      3, [] {},
      [&] {
        VENDOR(cublasDgemm, handles().blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
               resident + n * n, n, resident, n, &zero, resident + 2 * n * n, n);
        gpu.synchronize();
      });
  graft_product_options *options = nullptr;
  require_success(graft_product_options_alloc(&options));
  require_success(graft_product_options_set_memory_limit(options, bytes / 4));
  const double ours = median_seconds(
      3, [] {},
      [&] { require_success(graft_dgemm(CblasNoTrans, CblasNoTrans, 1, &a, &b, 0, &c, options)); });
  graft_product_options_free(options);
  gpu.copy(graft::as_row(c.data, n * n), graft::as_row(resident, n * n));
  require_close(resident, resident + 2 * n * n, n * n, rounding<double>, "the streamed product");
  Table("GEMM", "With a quarter of the data's size on the GPU, in microseconds",
        {"Graft", "resident"}, {"TFLOP/s", "share, %"})
      .row(n, {ours, peer}, {2e-12 * n * n * n / ours, 100 * peer / ours});
}

} // namespace bench
