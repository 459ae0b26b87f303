#include "api/sparse/placed_operator.hpp"
#include "api/sparse/sparse_arguments.hpp"

using namespace graft;

namespace {

template <class Make>
graft_status make_operator(graft_operator **a, Make make) {
  return guard([&] { hand_over("a", a, [&] { return graft_operator{make()}; }); });
}

template <class Convert>
graft_status from_sparse(const graft_product_options *options, graft_operator **a,
                         Convert convert) {
  return make_operator(a, [&] { return place_sparse(convert(), options); });
}

template <class T, class Gsl>
SharedOperator<T> dense(const Gsl *matrix, Stored stored, const graft_product_options *options) {
  const MatrixView<const T> view = stored_view("matrix", matrix, stored);
  const auto made =
      start_operator<T>(view.rows, view.columns,
                        choose_gpus(options, gpu_is_faster::to_keep(view.rows * view.columns)));
  made->is_dense = true;
  made->forward = makers_for<T>(made->placement).dense(made->placement, view, stored);
  return made;
}

template <class T>
graft_status from_callback(size_t n, int (*apply)(const T *, T *, void *, void *), void *data,
                           MemorySpace place, graft_operator **a) {
  return make_operator(a, [&]() -> SharedOperator<T> {
    require("apply", apply);
    const auto made = start_operator<T>(checked_count("n", n, 1), n,
                                        place == MemorySpace::device ? std::vector{current_gpu()}
                                                                     : std::vector<int>{});
    made->is_callback = true;
    made->forward =
        makers_for<T>(made->placement)
            .callback(made->placement, [=](const T *x, T *y, void *stream) {
              if (const int code = with_default_floating_point(apply, x, y, data, stream);
                  code != 0)
                throw Error(GRAFT_MODEL_FAILURE, "the operator's callback returned ", code);
            });
    return made;
  });
}

template <class T, class Gsl>
graft_status apply(int op, T alpha, const graft_operator *a, const Gsl *x, T beta, Gsl *y,
                   Where where) {
  return guard([&] {
    const PlacedOperator<T> *held = nullptr;
    VectorProduct<T> product;
    try {
      held = require("a", a).of_precision<T>("a").get();
      product = product_of(is_transposed("op", op), alpha, held->rows, held->columns, x, beta, y);
      if (held->distributed && product.is_transposed)
        throw Error(GRAFT_INVALID_ARGUMENT, "a distributed operator has no transpose");
      if (held->distributed)
        require_reachable(held->placement, where);
    } catch (...) {
      if (a != nullptr)
        std::visit([](const auto &either) { either->abstain(); }, a->held);
      throw;
    }
    held->multiply(product, where);
  });
}

template <class Get>
size_t size_of(const graft_operator *a, Get get) noexcept {
  if (a == nullptr)
    return 0;
  const auto *in_double = std::get_if<SharedOperator<double>>(&a->held);
  return in_double != nullptr ? get(**in_double)
                              : get(**std::get_if<SharedOperator<float>>(&a->held));
}

} // namespace

void graft_operator_free(graft_operator *a) { delete a; }

graft_status graft_operator_from_spmatrix(const gsl_spmatrix *matrix,
                                          const graft_product_options *options,
                                          graft_operator **a) {
  return from_sparse(
      options, a, [&] { return blocks_of_spmatrix<double>(require("matrix", matrix), options); });
}

graft_status graft_operator_from_spmatrix_float(const gsl_spmatrix_float *matrix,
                                                const graft_product_options *options,
                                                graft_operator **a) {
  return from_sparse(options, a,
                     [&] { return blocks_of_spmatrix<float>(require("matrix", matrix), options); });
}

graft_status graft_operator_from_csr(size_t rows, size_t columns, const int *starts,
                                     const int *indices, const double *values,
                                     const graft_product_options *options, graft_operator **a) {
  return from_sparse(
      options, a, [&] { return blocks_of_csr(rows, columns, starts, indices, values, options); });
}

graft_status graft_operator_from_csr_float(size_t rows, size_t columns, const int *starts,
                                           const int *indices, const float *values,
                                           const graft_product_options *options,
                                           graft_operator **a) {
  return from_sparse(
      options, a, [&] { return blocks_of_csr(rows, columns, starts, indices, values, options); });
}

graft_status graft_operator_from_bsr(size_t rows, size_t columns, size_t block_size,
                                     const int64_t *starts, const int *indices,
                                     const double *blocks, const graft_product_options *options,
                                     graft_operator **a) {
  return from_sparse(options, a, [&] {
    return blocks_of_bsr(rows, columns, block_size, starts, indices, blocks);
  });
}

graft_status graft_operator_from_bsr_float(size_t rows, size_t columns, size_t block_size,
                                           const int64_t *starts, const int *indices,
                                           const float *blocks,
                                           const graft_product_options *options,
                                           graft_operator **a) {
  return from_sparse(options, a, [&] {
    return blocks_of_bsr(rows, columns, block_size, starts, indices, blocks);
  });
}

graft_status graft_operator_from_dense(const gsl_matrix *matrix,
                                       const graft_product_options *options, graft_operator **a) {
  return make_operator(a, [&] { return dense<double>(matrix, Stored::whole, options); });
}

graft_status graft_operator_from_dense_float(const gsl_matrix_float *matrix,
                                             const graft_product_options *options,
                                             graft_operator **a) {
  return make_operator(a, [&] { return dense<float>(matrix, Stored::whole, options); });
}

graft_status graft_operator_from_symmetric(CBLAS_UPLO_t triangle, const gsl_matrix *matrix,
                                           const graft_product_options *options,
                                           graft_operator **a) {
  return make_operator(a,
                       [&] { return dense<double>(matrix, stored_triangle(triangle), options); });
}

graft_status graft_operator_from_symmetric_float(CBLAS_UPLO_t triangle,
                                                 const gsl_matrix_float *matrix,
                                                 const graft_product_options *options,
                                                 graft_operator **a) {
  return make_operator(a, [&] { return dense<float>(matrix, stored_triangle(triangle), options); });
}

graft_status graft_operator_from_callback(size_t n, graft_apply_fn apply, void *data,
                                          graft_operator **a) {
  return from_callback(n, apply, data, MemorySpace::host, a);
}

graft_status graft_operator_from_callback_float(size_t n, graft_apply_float_fn apply, void *data,
                                                graft_operator **a) {
  return from_callback(n, apply, data, MemorySpace::host, a);
}

graft_status graft_operator_from_callback_device(size_t n, graft_apply_fn apply, void *data,
                                                 graft_operator **a) {
  return from_callback(n, apply, data, MemorySpace::device, a);
}

graft_status graft_operator_from_callback_float_device(size_t n, graft_apply_float_fn apply,
                                                       void *data, graft_operator **a) {
  return from_callback(n, apply, data, MemorySpace::device, a);
}

size_t graft_operator_rows(const graft_operator *a) {
  return size_of(a, [](const auto &held) { return held.rows; });
}

size_t graft_operator_columns(const graft_operator *a) {
  return size_of(a, [](const auto &held) { return held.columns; });
}

size_t graft_operator_block_size(const graft_operator *a) {
  return size_of(a,
                 [](const auto &held) -> size_t { return held.sparse ? held.sparse->block : 0; });
}

graft_status graft_operator_apply(CBLAS_TRANSPOSE_t op, double alpha, const graft_operator *a,
                                  const gsl_vector *x, double beta, gsl_vector *y) {
  return apply(op, alpha, a, x, beta, y, {});
}

graft_status graft_operator_apply_float(CBLAS_TRANSPOSE_t op, float alpha, const graft_operator *a,
                                        const gsl_vector_float *x, float beta,
                                        gsl_vector_float *y) {
  return apply(op, alpha, a, x, beta, y, {});
}

graft_status graft_operator_apply_device(CBLAS_TRANSPOSE_t op, double alpha,
                                         const graft_operator *a, const gsl_vector *x, double beta,
                                         gsl_vector *y, void *stream) {
  return apply(op, alpha, a, x, beta, y, {MemorySpace::device, stream});
}

graft_status graft_operator_apply_float_device(CBLAS_TRANSPOSE_t op, float alpha,
                                               const graft_operator *a, const gsl_vector_float *x,
                                               float beta, gsl_vector_float *y, void *stream) {
  return apply(op, alpha, a, x, beta, y, {MemorySpace::device, stream});
}
