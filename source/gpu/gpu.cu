#include <graft/gpu.hpp>

#include "gpu/architecture.hpp"
#include "gpu/dense/substitution.hpp"

#include <graft/detail/sparse/pattern.hpp>
#include <graft/error.hpp>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <vector>

namespace graft {
namespace {

using detail::In;
using detail::Out;

// A library that cannot get memory for its handle may report any of several statuses.
bool is_card_full() {
  constexpr std::size_t room_for_handles = std::size_t{256} << 20;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaGetLastError();
  return cudaMemGetInfo(&free, &total) == cudaSuccess && free < room_for_handles;
}

template <class Status>
void check_library(Status status, const char *routine) {
  if (status == Status{})
    return;
  if (is_card_full())
    throw Error(GRAFT_NO_MEMORY, "out of GPU memory in ", routine);
  throw Error(GRAFT_GPU_FAILURE, routine, " failed with status ", static_cast<int>(status));
}

#define CALL(routine, ...) check_library(routine(__VA_ARGS__), #routine)

template <class T>
cublasOperation_t operation(detail::ColumnMajor<T> a) {
  return a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

constexpr cublasFillMode_t upper = CUBLAS_FILL_MODE_UPPER;

void check_allocation(cudaError_t result, const char *memory, std::size_t bytes) {
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw Error(GRAFT_NO_MEMORY, "out of ", memory, " memory when asking for ", bytes, " bytes");
  }
  Gpu::check(result, "allocating memory");
}

constexpr int tile = 32;
constexpr int tile_rows = 8; // that a block's threads take at once

// A block exchanges two tiles through shared memory, so that it reads and writes along rows.
__global__ void exchange_tiles(Matrix m) {
  __shared__ double tiles[2][tile][tile + 1];
  if (blockIdx.x > blockIdx.y)
    return;
  const auto for_each_entry = [&](auto body) {
#pragma unroll
    for (int which = 0; which < 2; ++which)
#pragma unroll
      for (int first = 0; first < tile; first += tile_rows) {
        const std::size_t i = (which ? blockIdx.x : blockIdx.y) * tile + first + threadIdx.y;
        const std::size_t j = (which ? blockIdx.y : blockIdx.x) * tile + threadIdx.x;
        if (i < m.rows && j < m.rows)
          body(m(i, j), which, first + threadIdx.y, threadIdx.x);
      }
  };
  for_each_entry([&](double entry, int which, int i, int j) { tiles[which][i][j] = entry; });
  __syncthreads();
  for_each_entry([&](double &entry, int which, int i, int j) { entry = tiles[1 - which][j][i]; });
}

void transpose_in_place(Out a, cudaStream_t stream) {
  const unsigned tiles = (a.rows + tile - 1) / tile;
  exchange_tiles<<<dim3(tiles, tiles), dim3(tile, tile_rows), 0, stream>>>(
      Matrix(a.data, a.rows, a.rows, a.leading));
  Gpu::check(cudaGetLastError(), "launching a kernel");
}

} // namespace

struct Gpu::Handles {
  cudaStream_t own_stream = nullptr;
  cublasHandle_t blas_handle = nullptr;
  cusolverDnHandle_t solver_handle = nullptr;

  ~Handles() {
    if (solver_handle != nullptr)
      cusolverDnDestroy(solver_handle);
    if (blas_handle != nullptr)
      cublasDestroy(blas_handle);
    if (own_stream != nullptr)
      cudaStreamDestroy(own_stream);
  }

  cublasHandle_t blas(cudaStream_t stream) {
    if (blas_handle == nullptr)
      CALL(cublasCreate, &blas_handle);
    CALL(cublasSetStream, blas_handle, stream);
    return blas_handle;
  }

  cusolverDnHandle_t solver(cudaStream_t stream) {
    if (solver_handle == nullptr)
      CALL(cusolverDnCreate, &solver_handle);
    CALL(cusolverDnSetStream, solver_handle, stream);
    return solver_handle;
  }
};

Gpu::Gpu() : handles_(std::make_unique<Handles>()) {
  check(cudaGetDevice(&device_), "finding the current GPU");
  require_matching_architecture(device_);
  // A blocking stream, so that a callback's work on the default stream stays in order.
  check(cudaStreamCreate(&handles_->own_stream), "creating a stream");
  info_.reserve(1);
  activate();
}

void Gpu::start_libraries() {
  handles_->blas(stream_);
  handles_->solver(stream_);
}

Gpu::~Gpu() {
  int current = device_;
  cudaGetDevice(&current);
  cudaSetDevice(device_);
  handles_.reset();
  cudaSetDevice(current);
}

void Gpu::check(cudaError_t result, const char *action) {
  if (result == cudaSuccess)
    return;
  cudaGetLastError(); // or the next call would meet it again
  throw Error(result == cudaErrorMemoryAllocation ? GRAFT_NO_MEMORY : GRAFT_GPU_FAILURE,
              "CUDA failed in ", action, ": ", cudaGetErrorString(result));
}

void *Gpu::allocate(std::size_t bytes) {
  void *data = nullptr;
  check_allocation(cudaMalloc(&data, bytes), "GPU", bytes);
  return data;
}

void Gpu::release(void *data) noexcept { cudaFree(data); }

void *Gpu::Pinned::allocate(std::size_t bytes) {
  void *data = nullptr;
  check_allocation(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "pinned host", bytes);
  return data;
}

void Gpu::Pinned::release(void *data) noexcept { cudaFreeHost(data); }

std::size_t Gpu::memory_limit() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

void Gpu::activate(void *stream) {
  // Asking is quicker than setting, which shows in a product of a few microseconds.
  if (int current = -1; cudaGetDevice(&current) != cudaSuccess || current != device_)
    check(cudaSetDevice(device_), "selecting a GPU");
  cudaGetLastError(); // CUB would take a failure of the caller's own for one of its kernels'
  stream_ = stream != nullptr ? static_cast<cudaStream_t>(stream) : handles_->own_stream;
}

void Gpu::copy_rows(const void *from, std::size_t from_pitch, void *to, std::size_t to_pitch,
                    std::size_t width, std::size_t rows) {
  if (width == 0 || rows == 0)
    return;
  const bool contiguous = rows == 1 || (from_pitch == width && to_pitch == width);
  check(contiguous ? cudaMemcpyAsync(to, from, width * rows, cudaMemcpyDefault, stream_)
                   : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows,
                                       cudaMemcpyDefault, stream_),
        "a copy");
}

template <class T>
void Gpu::running_sum(T *values, std::size_t size) {
  std::size_t bytes = 0;
  const auto run = [&](void *work) {
    check(cub::DeviceScan::InclusiveSum(work, bytes, values, values, size, stream_), "a scan");
  };
  run(nullptr);
  run(work_.reserve(bytes));
}

template void Gpu::running_sum(int *, std::size_t);
template void Gpu::running_sum(std::uint64_t *, std::size_t);

void Gpu::group_by(const int *keys, std::size_t size, std::size_t key_count, int *starts,
                   int *order) {
  Buffer<Gpu, int> storage;
  int *sorted = storage.reserve(2 * size), *numbers = sorted + size;
  for_each(size, [=] __device__(std::size_t k) { numbers[k] = static_cast<int>(k); });
  int bits = 1;
  while (key_count >> bits != 0)
    ++bits;
  Buffer<Gpu, char> work;
  std::size_t bytes = 0;
  const auto run = [&](void *room) {
    check(cub::DeviceRadixSort::SortPairs(room, bytes, keys, sorted, numbers, order,
                                          static_cast<int>(size), 0, bits, stream_),
          "a sort");
  };
  run(nullptr);
  run(work.reserve(bytes));
  for_each(key_count + 1, [=] __device__(std::size_t j) {
    starts[j] = detail::first_not_below(sorted, 0, static_cast<int>(size), static_cast<int>(j));
  });
  synchronize();
}

// Cleared, because cuSOLVER reads parts before it writes them, and that would drown any fault of
// Graft's own in compute-sanitizer's initcheck.
double *Gpu::solver_work(std::size_t size) {
  char *work = work_.reserve(size * sizeof(double));
  check(cudaMemsetAsync(work, 0, size * sizeof(double), stream_), "clearing a workspace");
  return reinterpret_cast<double *>(work);
}

int Gpu::solver_info() {
  int *info = reinterpret_cast<int *>(result_.reserve(sizeof(int)));
  copy(as_row(info_.data(), 1), as_row(info, 1));
  synchronize();
  return *info;
}

void Gpu::gemv(double alpha, In a, MatrixView<const double> x, double beta, MatrixView<double> y) {
  CALL(cublasDgemv, handles_->blas(stream_), operation(a), a.rows, a.columns, &alpha, a.data,
       a.leading, x.data, x.stride, &beta, y.data, y.stride);
}

void Gpu::gemv(float alpha, detail::ColumnMajor<const float> a, MatrixView<const float> x,
               float beta, MatrixView<float> y) {
  CALL(cublasSgemv, handles_->blas(stream_), operation(a), a.rows, a.columns, &alpha, a.data,
       a.leading, x.data, x.stride, &beta, y.data, y.stride);
}

void Gpu::gemm(double alpha, In a, In b, double beta, Out c) {
  CALL(cublasDgemm, handles_->blas(stream_), operation(a), operation(b), c.rows, c.columns,
       a.transposed ? a.rows : a.columns, &alpha, a.data, a.leading, b.data, b.leading, &beta,
       c.data, c.leading);
}

void Gpu::trmm(double alpha, In triangle, In b, Out c) {
  CALL(cublasDtrmm, handles_->blas(stream_), CUBLAS_SIDE_RIGHT, upper, operation(triangle),
       CUBLAS_DIAG_NON_UNIT, c.rows, c.columns, &alpha, triangle.data, triangle.leading, b.data,
       b.leading, c.data, c.leading);
}

void Gpu::trsm(In triangle, Out b) {
  const double one = 1;
  CALL(cublasDtrsm, handles_->blas(stream_), CUBLAS_SIDE_RIGHT, upper, operation(triangle),
       CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &one, triangle.data, triangle.leading, b.data,
       b.leading);
}

void Gpu::level3(detail::Level3 form, In a, In b, Out c) {
  using detail::Level3;
  const cublasHandle_t blas = handles_->blas(stream_);
  const auto side = form.is_left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
  const auto triangle = form.is_lower ? CUBLAS_FILL_MODE_LOWER : upper;
  const auto diagonal = form.is_unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const int depth = a.transposed ? a.rows : a.columns;
  switch (form.routine) {
  case Level3::gemm:
    return gemm(form.alpha, a, b, form.beta, c);
  case Level3::symm:
    return CALL(cublasDsymm, blas, side, triangle, c.rows, c.columns, &form.alpha, a.data,
                a.leading, b.data, b.leading, &form.beta, c.data, c.leading);
  case Level3::syrk:
    return CALL(cublasDsyrk, blas, triangle, operation(a), c.rows, depth, &form.alpha, a.data,
                a.leading, &form.beta, c.data, c.leading);
  case Level3::syr2k:
    return CALL(cublasDsyr2k, blas, triangle, operation(a), c.rows, depth, &form.alpha, a.data,
                a.leading, b.data, b.leading, &form.beta, c.data, c.leading);
  case Level3::trmm:
    return CALL(cublasDtrmm, blas, side, triangle, operation(a), diagonal, c.rows, c.columns,
                &form.alpha, a.data, a.leading, c.data, c.leading, c.data, c.leading);
  case Level3::trsm:
    // For one row, x^T <- op(A)^-T x^T is eight times as fast.
    if (c.rows == 1 && !form.is_left && form.alpha == 1)
      return CALL(cublasDtrsv, blas, triangle, a.transposed ? CUBLAS_OP_N : CUBLAS_OP_T, diagonal,
                  a.rows, a.data, a.leading, c.data, c.leading);
    return CALL(cublasDtrsm, blas, side, triangle, operation(a), diagonal, c.rows, c.columns,
                &form.alpha, a.data, a.leading, c.data, c.leading);
  }
}

int Gpu::getrf(Out a, int *pivots) {
  int size = 0;
  CALL(cusolverDnDgetrf_bufferSize, handles_->solver(stream_), a.rows, a.columns, a.data, a.leading,
       &size);
  CALL(cusolverDnDgetrf, handles_->solver(stream_), a.rows, a.columns, a.data, a.leading,
       solver_work(size), pivots, info_.data());
  return solver_info();
}

void Gpu::getrs(In lu, const int *pivots, Out b) {
  if (pivots == nullptr && !lu.transposed && b.columns <= most_substituted_sides)
    return substitute(lu, false, b, solver_work(substitution_workspace(lu.rows)), stream_);
  CALL(cusolverDnDgetrs, handles_->solver(stream_), operation(lu), lu.rows, b.columns, lu.data,
       lu.leading, pivots, b.data, b.leading, info_.data());
}

// cuSOLVER factors a large lower triangle more than twice as fast as an upper one.
int Gpu::potrf(Out a) {
  const bool is_turned = a.rows >= 1024;
  const cublasFillMode_t triangle = is_turned ? CUBLAS_FILL_MODE_LOWER : upper;
  int size = 0;
  CALL(cusolverDnDpotrf_bufferSize, handles_->solver(stream_), triangle, a.rows, a.data, a.leading,
       &size);
  double *work = solver_work(size);
  if (is_turned)
    transpose_in_place(a, stream_);
  CALL(cusolverDnDpotrf, handles_->solver(stream_), triangle, a.rows, a.data, a.leading, work, size,
       info_.data());
  if (is_turned)
    transpose_in_place(a, stream_);
  return solver_info();
}

void Gpu::potrs(In triangle, Out b) {
  if (b.columns <= most_substituted_sides)
    return substitute(triangle, true, b, solver_work(substitution_workspace(b.rows)), stream_);
  CALL(cusolverDnDpotrs, handles_->solver(stream_), upper, b.rows, b.columns, triangle.data,
       triangle.leading, b.data, b.leading, info_.data());
}

void Gpu::geqrf(Out a) {
  int size = 0;
  CALL(cusolverDnDgeqrf_bufferSize, handles_->solver(stream_), a.rows, a.columns, a.data, a.leading,
       &size);
  double *work = solver_work(std::size_t(size) + a.columns);
  double *tau = work + size;
  CALL(cusolverDnDgeqrf, handles_->solver(stream_), a.rows, a.columns, a.data, a.leading, tau, work,
       size, info_.data());
}

// The workspace is 4 n^2 values, which the older routine cannot count from n = 23,000 on.
int Gpu::syevd(Out a, double *eigenvalues) {
  std::size_t bytes = 0;
  std::size_t host_bytes = 0;
  CALL(cusolverDnXsyevd_bufferSize, handles_->solver(stream_), nullptr, CUSOLVER_EIG_MODE_VECTOR,
       upper, a.rows, CUDA_R_64F, a.data, a.leading, CUDA_R_64F, eigenvalues, CUDA_R_64F, &bytes,
       &host_bytes);
  std::vector<char> host_work(host_bytes);
  CALL(cusolverDnXsyevd, handles_->solver(stream_), nullptr, CUSOLVER_EIG_MODE_VECTOR, upper,
       a.rows, CUDA_R_64F, a.data, a.leading, CUDA_R_64F, eigenvalues, CUDA_R_64F,
       solver_work(bytes / sizeof(double) + 1), bytes, host_work.data(), host_bytes, info_.data());
  return solver_info();
}

} // namespace graft
