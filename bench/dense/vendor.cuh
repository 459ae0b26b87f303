// NVIDIA's solvers on column-major data. All work is queued on one stream.
#pragma once

#include "handles.cuh"

namespace bench {

inline Gpu &gpu() { return handles().gpu; }

// getrf + getrs, with the workspace for one size. Both arrays are overwritten.
class Cusolver {
public:
  Cusolver(size_t n, double *a) : n_(static_cast<int>(n)) {
    int size = 0;
    VENDOR(cusolverDnDgetrf_bufferSize, handles().solver, n_, n_, a, n_, &size);
    work_.reserve(size);
    pivots_.reserve(n);
    info_.reserve(1);
  }

  void solve(double *a, double *b) {
    VENDOR(cusolverDnDgetrf, handles().solver, n_, n_, a, n_, work_.data(), pivots_.data(),
           info_.data());
    VENDOR(cusolverDnDgetrs, handles().solver, CUBLAS_OP_N, n_, 1, a, n_, pivots_.data(), b, n_,
           info_.data());
  }

private:
  int n_;
  DeviceBuffer<> work_;
  DeviceBuffer<int> pivots_, info_;
};

inline void point_to_members(double **pointers, double *first, size_t count, size_t size) {
  gpu().for_each(count, [=] __device__(size_t k) { pointers[k] = first + k * size; });
}

// The batched routines, on matrices that they overwrite. A member of results has result_size
// values.
class CublasBatch {
public:
  CublasBatch(size_t count, size_t n, double *a, double *results, size_t result_size)
      : n_(static_cast<int>(n)) {
    point_to_members(a_.reserve(count), a, count, n * n);
    point_to_members(results_.reserve(count), results, count, result_size);
    pivots_.reserve(count * n);
    info_.reserve(count);
  }

  // Each takes the first count members. To solve, the results start as the right-hand sides.
  void solve(int count, cublasOperation_t operation = CUBLAS_OP_N) {
    int info = 0;
    factor(count);
    VENDOR(cublasDgetrsBatched, handles().blas, operation, n_, 1, a_.data(), n_, pivots_.data(),
           results_.data(), n_, &info, count);
  }

  void invert(int count) {
    factor(count);
    VENDOR(cublasDgetriBatched, handles().blas, n_, a_.data(), n_, pivots_.data(), results_.data(),
           n_, info_.data(), count);
  }

  static constexpr size_t largest_small = 32;
  void invert_small(int count) {
    VENDOR(cublasDmatinvBatched, handles().blas, n_, a_.data(), n_, results_.data(), n_,
           info_.data(), count);
  }

private:
  void factor(int count) {
    VENDOR(cublasDgetrfBatched, handles().blas, n_, a_.data(), n_, pivots_.data(), info_.data(),
           count);
  }

  int n_;
  DeviceBuffer<double *> a_, results_;
  DeviceBuffer<int> pivots_, info_;
};

} // namespace bench
