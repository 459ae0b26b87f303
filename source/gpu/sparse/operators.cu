#include "gpu/products.hpp"
#include "gpu/sparse/shared_matrix.cuh"
#include "gpu/staging.hpp"
#include "sparse/preconditioners/multigrid_on.hpp"
#include "sparse/solver_on.hpp"

namespace graft {

template <>
struct BulkCopy<Gpu> {
  void operator()(Gpu &gpu, const void *from, void *to, size_t bytes, int threads) {
    constexpr size_t width = 4096;
    const size_t rows = bytes / (width * sizeof(double)), done = rows * width * sizeof(double);
    gpu.copy(as_row(static_cast<const char *>(from) + done, bytes - done),
             as_row(static_cast<char *>(to) + done, bytes - done));
    staging.copy(gpu, {static_cast<const double *>(from), rows, width},
                 {static_cast<double *>(to), rows, width}, threads);
  }

  Staging staging;
};

namespace {

template <class T>
std::shared_ptr<Operator<T>> place_sparse(const Placement &placement, SharedBsr<T> a) {
  if (placement.gpus.size() == 1)
    return make_sparse<Gpu, T>(placement, std::move(a));
  return OperatorOn<Gpu, T, SharedMatrix<T, RowShare<T>>>::make(
      placement, placement.gpus, a->rows, RowShare<T>::chunk(a->block), *a, placement);
}

template <class T>
std::shared_ptr<Operator<T>> place_dense(const Placement &placement, MatrixView<const T> a,
                                         Stored stored) {
  if (placement.gpus.size() == 1)
    return make_dense<Gpu, T>(placement, a, stored);
  return OperatorOn<Gpu, T, SharedMatrix<T, ColumnShare<T>>>::make(
      placement, placement.gpus, a.columns, ColumnShare<T>::chunk(), a, stored,
      placement.launches.symv);
}

} // namespace

template <class T>
const OperatorMakers<T> &gpu_operators() {
  static const OperatorMakers<T> makers{
      place_sparse<T>,           place_dense<T>,        make_incomplete_lu<Gpu, T>,
      MultigridOn<Gpu, T>::make, make_callback<Gpu, T>, make_solver<Gpu, T>,
      make_distributed<T>};
  return makers;
}

template const OperatorMakers<float> &gpu_operators();
template const OperatorMakers<double> &gpu_operators();

std::shared_ptr<DenseProducts> make_dense_products(Gpu &exec) {
  return std::make_shared<DenseProductsOn<Gpu, Staging>>(exec);
}

} // namespace graft
