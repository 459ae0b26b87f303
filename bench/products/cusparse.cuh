// cuSPARSE's ways to multiply by a block-sparse matrix.
#pragma once

#include "card.cuh"

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

namespace bench {

template <class T>
class SparsePeers {
public:
  // y = A x
  using Multiply = std::function<void(const T *x, T *y)>;

  // The blocks are read as row-major.
  explicit SparsePeers(const graft::Bsr<T> &a)
      : n_(a.rows), block_(a.block), blocks_(a.indices.size()) {
    Gpu &gpu = handles().gpu;
    VENDOR(cusparseCreate, &handle_);
    VENDOR(cusparseSetStream, handle_, gpu.stream());
    VENDOR(cusparseCreateMatDescr, &general_);
    graft::load(gpu, starts_, std::vector<int>(a.starts.begin(), a.starts.end()));
    graft::load(gpu, indices_, a.indices);
    graft::load(gpu, by_rows_, graft::as_row(a.values.data(), values()));
    convert();
  }
  SparsePeers(const SparsePeers &) = delete;
  ~SparsePeers() {
    cusparseDestroyMatDescr(general_);
    cusparseDestroy(handle_);
  }

  // bsrmv and the generic routine, each on both orders of the blocks.
  std::vector<Multiply> with_blocks() {
    std::vector<Multiply> ways;
    for (const bool is_by_rows : {true, false}) {
      if (block_ == 1)
        break;
      T *blocks = (is_by_rows ? by_rows_ : by_columns_).data();
      ways.push_back([=](const T *x, T *y) {
        VENDOR(for_precision<T>(cusparseSbsrmv, cusparseDbsrmv), handle_,
               is_by_rows ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN, plain, n_ / block_,
               n_ / block_, blocks_, &one, general_, blocks, starts_.data(), indices_.data(),
               block_, x, &zero, y);
      });
#if CUSPARSE_VERSION >= 12100
      cusparseSpMatDescr_t matrix = nullptr;
      VENDOR(cusparseCreateBsr, &matrix, n_ / block_, n_ / block_, blocks_, block_, block_,
             starts_.data(), indices_.data(), blocks, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
             CUSPARSE_INDEX_BASE_ZERO, type, is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
      add_generic(ways, matrix, CUSPARSE_SPMV_ALG_DEFAULT);
#endif
    }
    return ways;
  }

  std::vector<Multiply> with_rows() {
    std::vector<Multiply> ways;
    for (const cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
      cusparseSpMatDescr_t matrix = nullptr;
      VENDOR(cusparseCreateCsr, &matrix, n_, n_, values(), row_starts_.data(), row_indices_.data(),
             row_values_.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
             type);
      add_generic(ways, matrix, algorithm);
    }
    return ways;
  }

  void convert() {
    const size_t block = block_, rows = n_ / block;
    const int *starts = starts_.data(), *indices = indices_.data();
    const T *by_rows = by_rows_.data();
    T *by_columns = by_columns_.reserve(values()), *row_values = row_values_.reserve(values());
    int *row_starts = row_starts_.reserve(n_ + 1), *row_indices = row_indices_.reserve(values());
    handles().gpu.for_each(n_ + 1, [=] __device__(size_t r) {
      const size_t row = r / block, i = r % block, first = starts[row],
                   count = row < rows ? starts[row + 1] - first : 0;
      size_t next = row_starts[r] = (first * block + i * count) * block;
      for (size_t k = first; k < first + count; ++k)
        for (size_t j = 0; j < block; ++j, ++next) {
          row_indices[next] = indices[k] * block + j;
          row_values[next] = by_columns[(k * block + j) * block + i] =
              by_rows[(k * block + i) * block + j];
        }
    });
  }

private:
  static constexpr cudaDataType type = sizeof(T) == sizeof(double) ? CUDA_R_64F : CUDA_R_32F;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr T one = 1, zero = 0;

  size_t values() const { return size_t{1} * blocks_ * block_ * block_; }

  // Unless this version of cuSPARSE lacks it.
  void add_generic(std::vector<Multiply> &ways, cusparseSpMatDescr_t made,
                   cusparseSpMVAlg_t algorithm) {
    const std::shared_ptr<cusparseSpMatDescr> matrix(made, cusparseDestroySpMat);
    const auto vector = [&](T *data) {
      cusparseDnVecDescr_t described = nullptr;
      VENDOR(cusparseCreateDnVec, &described, n_, data, type);
      return std::shared_ptr<cusparseDnVecDescr>(described, cusparseDestroyDnVec);
    };
    const auto in = vector(scattered(trial_, 2 * n_)), out = vector(trial_.data() + n_);
    const auto call = [=](auto routine, auto last) {
      return routine(handle_, plain, &one, matrix.get(), in.get(), &zero, out.get(), type,
                     algorithm, last);
    };
    size_t bytes = 0;
    const auto work = std::make_shared<DeviceBuffer<char>>();
    if (call(cusparseSpMV_bufferSize, &bytes) != CUSPARSE_STATUS_SUCCESS)
      return;
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, work->reserve(bytes + 1));
#endif
    if (call(cusparseSpMV, work->reserve(bytes + 1)) != CUSPARSE_STATUS_SUCCESS)
      return;
    ways.push_back([=](const T *x, T *y) {
      cusparseDnVecSetValues(in.get(), const_cast<T *>(x));
      cusparseDnVecSetValues(out.get(), y);
      VENDOR(call, cusparseSpMV, work->data());
    });
  }

  int n_, block_, blocks_;
  cusparseHandle_t handle_ = nullptr;
  cusparseMatDescr_t general_ = nullptr;
  DeviceBuffer<int> starts_, indices_, row_starts_, row_indices_;
  DeviceBuffer<T> by_rows_, by_columns_, row_values_, trial_;
};

} // namespace bench
