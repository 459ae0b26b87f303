/* A linear operator that stays where it is applied: on the CPU, on a GPU, or shared among several.
 * It is made from host arrays, which it copies, and *a is NULL after a failure. The _float
 * functions make and take operators of single precision. Sizes go up to INT_MAX.
 *
 * Several threads may use one operator. <graft/products.h> has the options, and the rules for
 * alpha, beta and the _device functions. */
#ifndef GRAFT_OPERATOR_H
#define GRAFT_OPERATOR_H

#include <graft/products.h>

#include <gsl/gsl_spmatrix.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_operator graft_operator;

void graft_operator_free(graft_operator *a);

/* Sparse matrices are stored as square blocks (BSR), whose size need not divide the matrix's.
 * Indices start at 0 and may come in any order, and entries at the same position are summed.
 *
 * A gsl_spmatrix may have any of its three formats. */
graft_status graft_operator_from_spmatrix(const gsl_spmatrix *matrix,
                                          const graft_product_options *options, graft_operator **a);
graft_status graft_operator_from_spmatrix_float(const gsl_spmatrix_float *matrix,
                                                const graft_product_options *options,
                                                graft_operator **a);

/* Row i has values[k] in column indices[k], for starts[i] <= k < starts[i + 1]. */
graft_status graft_operator_from_csr(size_t rows, size_t columns, const int *starts,
                                     const int *indices, const double *values,
                                     const graft_product_options *options, graft_operator **a);
graft_status graft_operator_from_csr_float(size_t rows, size_t columns, const int *starts,
                                           const int *indices, const float *values,
                                           const graft_product_options *options,
                                           graft_operator **a);

/* The same with row-major blocks in place of values; starts and indices count blocks, and rows and
 * columns do not. What a block holds beyond the matrix's edge is ignored. The block size is kept.
 */
graft_status graft_operator_from_bsr(size_t rows, size_t columns, size_t block_size,
                                     const int64_t *starts, const int *indices,
                                     const double *blocks, const graft_product_options *options,
                                     graft_operator **a);
graft_status graft_operator_from_bsr_float(size_t rows, size_t columns, size_t block_size,
                                           const int64_t *starts, const int *indices,
                                           const float *blocks,
                                           const graft_product_options *options,
                                           graft_operator **a);

graft_status graft_operator_from_dense(const gsl_matrix *matrix,
                                       const graft_product_options *options, graft_operator **a);
graft_status graft_operator_from_dense_float(const gsl_matrix_float *matrix,
                                             const graft_product_options *options,
                                             graft_operator **a);
graft_status graft_operator_from_symmetric(CBLAS_UPLO_t triangle, const gsl_matrix *matrix,
                                           const graft_product_options *options,
                                           graft_operator **a);
graft_status graft_operator_from_symmetric_float(CBLAS_UPLO_t triangle,
                                                 const gsl_matrix_float *matrix,
                                                 const graft_product_options *options,
                                                 graft_operator **a);

/* Sets y = A x for n contiguous entries, and returns 0. Anything else ends the call that it serves,
 * with GRAFT_MODEL_FAILURE. A _device callback gets memory of the GPU that was current when the
 * operator was made, and queues its work on stream. The others get host memory, and NULL. */
typedef int (*graft_apply_fn)(const double *x, double *y, void *data, void *stream);
typedef int (*graft_apply_float_fn)(const float *x, float *y, void *data, void *stream);
graft_status graft_operator_from_callback(size_t n, graft_apply_fn apply, void *data,
                                          graft_operator **a);
graft_status graft_operator_from_callback_float(size_t n, graft_apply_float_fn apply, void *data,
                                                graft_operator **a);
graft_status graft_operator_from_callback_device(size_t n, graft_apply_fn apply, void *data,
                                                 graft_operator **a);
graft_status graft_operator_from_callback_float_device(size_t n, graft_apply_float_fn apply,
                                                       void *data, graft_operator **a);

/* Preconditioners: approximate inverses of a square sparse matrix, by its blocks. They lie on its
 * device, except that "auto" keeps on the CPU an ILU(0) whose rows must mostly wait for one
 * another. A diagonal block or pivot that cannot be inverted gives GRAFT_SINGULAR. */
graft_status graft_operator_block_jacobi(const graft_operator *a, graft_operator **inverse);
graft_status graft_operator_ilu0(const graft_operator *a, graft_operator **inverse);

/* One V-cycle of smoothed-aggregation multigrid, on a's device, for matrices like those of
 * diffusion. Each row of a block is a field of its own, such as a component of a displacement. A
 * zero on the diagonal gives GRAFT_SINGULAR, and a matrix that cannot be coarsened
 * GRAFT_NUMERICAL_FAILURE. */
graft_status graft_operator_multigrid(const graft_operator *a, graft_operator **inverse);

/* 0 for NULL. The block size is 0 unless the operator is a sparse matrix. */
size_t graft_operator_rows(const graft_operator *a);
size_t graft_operator_columns(const graft_operator *a);
size_t graft_operator_block_size(const graft_operator *a);

/* y = alpha op(a) x + beta y, with the same bits on every run. Callbacks, ILU(0) and multigrid have
 * no transpose, and a sparse matrix stores its own at the first call that needs it. Device vectors
 * lie on the operator's first GPU, which must be current. */
graft_status graft_operator_apply(CBLAS_TRANSPOSE_t op, double alpha, const graft_operator *a,
                                  const gsl_vector *x, double beta, gsl_vector *y);
graft_status graft_operator_apply_float(CBLAS_TRANSPOSE_t op, float alpha, const graft_operator *a,
                                        const gsl_vector_float *x, float beta, gsl_vector_float *y);
graft_status graft_operator_apply_device(CBLAS_TRANSPOSE_t op, double alpha,
                                         const graft_operator *a, const gsl_vector *x, double beta,
                                         gsl_vector *y, void *stream);
graft_status graft_operator_apply_float_device(CBLAS_TRANSPOSE_t op, float alpha,
                                               const graft_operator *a, const gsl_vector_float *x,
                                               float beta, gsl_vector_float *y, void *stream);

#ifdef __cplusplus
}
#endif
#endif
