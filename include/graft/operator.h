/* A linear operator that stays where it is applied: on the CPU, on a GPU, or shared among several.
 * It is made from host arrays, which it copies, and *a is NULL after a failure. The _float
 * functions make and take operators of single precision. Sizes go from 1 to INT_MAX, and others
 * give GRAFT_INVALID_ARGUMENT. <graft/status.h> has the statuses that any call can give.
 *
 * Sparse matrices are stored as square blocks (BSR), whose size need not divide the matrix's.
 * Indices start at 0 and may come in any order, and entries at the same position are summed.
 *
 * Several threads may use one operator. <graft/products.h> has the options, which may be NULL, and
 * the rules for alpha, beta and the _device functions. */
#ifndef GRAFT_OPERATOR_H
#define GRAFT_OPERATOR_H

#include <graft/products.h>

#include <gsl/gsl_spmatrix.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_operator graft_operator;

/* Frees a, which may be NULL. Solvers and preconditioners that were made from it go on working. */
void graft_operator_free(graft_operator *a);

/* Makes *a from matrix, which may have any of GSL's three formats. options choose its GPUs and
 * block size. Gives GRAFT_INVALID_ARGUMENT for an index out of range, and GRAFT_NOT_FINITE for an
 * entry that is NaN or infinite. */
graft_status graft_operator_from_spmatrix(const gsl_spmatrix *matrix,
                                          const graft_product_options *options, graft_operator **a);

/* As graft_operator_from_spmatrix with the same options, but matrix and *a have single
 * precision. */
graft_status graft_operator_from_spmatrix_float(const gsl_spmatrix_float *matrix,
                                                const graft_product_options *options,
                                                graft_operator **a);

/* Makes *a, a sparse matrix of rows x columns. Row i has values[k] in column indices[k], for
 * starts[i] <= k < starts[i + 1]; without entries, indices and values may be NULL. options choose
 * its GPUs and block size. Gives GRAFT_INVALID_ARGUMENT if starts does not begin at 0 or ever
 * falls, or an index is out of range, and GRAFT_NOT_FINITE for an entry that is NaN or infinite. */
graft_status graft_operator_from_csr(size_t rows, size_t columns, const int *starts,
                                     const int *indices, const double *values,
                                     const graft_product_options *options, graft_operator **a);

/* As graft_operator_from_csr with the same rows, columns, starts, indices and options, but values
 * and *a have single precision. */
graft_status graft_operator_from_csr_float(size_t rows, size_t columns, const int *starts,
                                           const int *indices, const float *values,
                                           const graft_product_options *options,
                                           graft_operator **a);

/* As graft_operator_from_csr, but makes *a from row-major blocks of block_size x block_size in
 * place of values; starts and indices count blocks, and rows and columns do not. What a block holds
 * beyond the matrix's edge is ignored. block_size is kept whatever options say, and one outside 1
 * to 256 gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_operator_from_bsr(size_t rows, size_t columns, size_t block_size,
                                     const int64_t *starts, const int *indices,
                                     const double *blocks, const graft_product_options *options,
                                     graft_operator **a);

/* As graft_operator_from_bsr with the same rows, columns, block_size, starts, indices and options,
 * but blocks and *a have single precision. */
graft_status graft_operator_from_bsr_float(size_t rows, size_t columns, size_t block_size,
                                           const int64_t *starts, const int *indices,
                                           const float *blocks,
                                           const graft_product_options *options,
                                           graft_operator **a);

/* Makes *a from a dense matrix of any shape. options choose its GPUs. The entries are not checked,
 * so one that is NaN or infinite still gives GRAFT_SUCCESS. */
graft_status graft_operator_from_dense(const gsl_matrix *matrix,
                                       const graft_product_options *options, graft_operator **a);

/* As graft_operator_from_dense with the same options, but matrix and *a have single precision. */
graft_status graft_operator_from_dense_float(const gsl_matrix_float *matrix,
                                             const graft_product_options *options,
                                             graft_operator **a);

/* Makes *a from one triangle of a symmetric matrix, CblasLower or CblasUpper. options choose its
 * GPUs. Gives GRAFT_INVALID_ARGUMENT for another triangle, and GRAFT_SHAPE_MISMATCH if matrix is
 * not square. */
graft_status graft_operator_from_symmetric(CBLAS_UPLO_t triangle, const gsl_matrix *matrix,
                                           const graft_product_options *options,
                                           graft_operator **a);

/* As graft_operator_from_symmetric with the same triangle and options, but matrix and *a have
 * single precision. */
graft_status graft_operator_from_symmetric_float(CBLAS_UPLO_t triangle,
                                                 const gsl_matrix_float *matrix,
                                                 const graft_product_options *options,
                                                 graft_operator **a);

/* Sets y = A x for n contiguous entries, and returns 0. Anything else ends the call that it serves,
 * with GRAFT_MODEL_FAILURE. A _device callback gets memory of the GPU that was current when the
 * operator was made, and queues its work on stream. The others get host memory, and NULL. */
typedef int (*graft_apply_fn)(const double *x, double *y, void *data, void *stream);
typedef int (*graft_apply_float_fn)(const float *x, float *y, void *data, void *stream);

/* Makes *a, of n x n, whose products call apply on the host. apply is given data, which may be
 * NULL, stays the caller's, and must outlive every use of a. Gives GRAFT_INVALID_ARGUMENT if n is
 * out of range. */
graft_status graft_operator_from_callback(size_t n, graft_apply_fn apply, void *data,
                                          graft_operator **a);

/* As graft_operator_from_callback with the same n and data, but apply and *a have single
 * precision. */
graft_status graft_operator_from_callback_float(size_t n, graft_apply_float_fn apply, void *data,
                                                graft_operator **a);

/* As graft_operator_from_callback with the same n and data, but *a lies on the current GPU, and
 * apply is given memory there. */
graft_status graft_operator_from_callback_device(size_t n, graft_apply_fn apply, void *data,
                                                 graft_operator **a);

/* As graft_operator_from_callback_device with the same n and data, but apply and *a have single
 * precision. */
graft_status graft_operator_from_callback_float_device(size_t n, graft_apply_float_fn apply,
                                                       void *data, graft_operator **a);

/* Makes *inverse, a preconditioner that inverts the diagonal blocks of the square sparse matrix a.
 * It has a's precision, and lies on a's device.
 *
 *   GRAFT_INVALID_ARGUMENT  a is not a sparse matrix
 *   GRAFT_SHAPE_MISMATCH    a is not square
 *   GRAFT_SINGULAR          a diagonal block cannot be inverted */
graft_status graft_operator_block_jacobi(const graft_operator *a, graft_operator **inverse);

/* As graft_operator_block_jacobi, but *inverse is the ILU(0) of a, by its blocks. It lies on a's
 * device, except that "auto" keeps it on the CPU if its rows must mostly wait for one another. A
 * pivot that cannot be inverted gives GRAFT_SINGULAR. */
graft_status graft_operator_ilu0(const graft_operator *a, graft_operator **inverse);

/* As graft_operator_block_jacobi, but *inverse applies the complete sparse factors of a, on the
 * CPU. They can precondition any matrix near a. Gives GRAFT_INVALID_ARGUMENT in a build without
 * SuiteSparse, GRAFT_NO_MEMORY with their size if they would not fit, and GRAFT_SINGULAR if there
 * are none. */
graft_status graft_operator_lu(const graft_operator *a, graft_operator **inverse);

/* Makes *inverse, one V-cycle of smoothed-aggregation multigrid, on a's device, for square sparse
 * matrices like those of diffusion. Each row of a block is a field of its own, such as a component
 * of a displacement.
 *
 *   GRAFT_INVALID_ARGUMENT   a is not a sparse matrix
 *   GRAFT_SHAPE_MISMATCH     a is not square
 *   GRAFT_SINGULAR           there is a zero on the diagonal
 *   GRAFT_NOT_FINITE         the set-up overflows
 *   GRAFT_NUMERICAL_FAILURE  a cannot be coarsened, or has more than INT_MAX entries */
graft_status graft_operator_multigrid(const graft_operator *a, graft_operator **inverse);

/* As graft_operator_multigrid with the same a and inverse, but the coarse levels represent vectors,
 * which a barely resists. It has a row for each of a's and 1 to 32 columns, and is copied. Each run
 * of unknowns_per_node unknowns, from 1 to 256, is a node. Other counts give
 * GRAFT_INVALID_ARGUMENT, rows that do not fit GRAFT_SHAPE_MISMATCH, and NaN or infinity
 * GRAFT_NOT_FINITE. */
graft_status graft_operator_multigrid_near_null(const graft_operator *a, size_t unknowns_per_node,
                                                const gsl_matrix *vectors,
                                                graft_operator **inverse);

/* As graft_operator_multigrid_near_null with the same a and inverse, for the rigid-body modes of an
 * elastic solid. coordinates has a row for each node, whose unknowns are its displacements along
 * the 2 or 3 columns. */
graft_status graft_operator_multigrid_coordinates(const graft_operator *a,
                                                  const gsl_matrix *coordinates,
                                                  graft_operator **inverse);

/* The rows of a, which for a distributed operator are this rank's; 0 for NULL. */
size_t graft_operator_rows(const graft_operator *a);

/* The columns of a, which for a distributed operator are as many as this rank's rows; 0 for
 * NULL. */
size_t graft_operator_columns(const graft_operator *a);

/* The size of a's blocks; 0 unless it is a sparse matrix, and for NULL. */
size_t graft_operator_block_size(const graft_operator *a);

/* y = alpha op(a) x + beta y for host vectors, with the same bits on every run. op is as for
 * graft_dgemv. Callbacks, factors and multigrid have no transpose, and a sparse matrix stores its
 * own at the first call that needs it.
 *
 *   GRAFT_INVALID_ARGUMENT  op is unknown or asks for a transpose that a lacks, a has the other
 *                           precision, or y overlaps x
 *   GRAFT_SHAPE_MISMATCH    x or y does not fit op(a)
 *   GRAFT_MODEL_FAILURE     a's callback did not return 0 */
graft_status graft_operator_apply(CBLAS_TRANSPOSE_t op, double alpha, const graft_operator *a,
                                  const gsl_vector *x, double beta, gsl_vector *y);

/* y = alpha op(a) x + beta y, as graft_operator_apply for an operator of single precision. */
graft_status graft_operator_apply_float(CBLAS_TRANSPOSE_t op, float alpha, const graft_operator *a,
                                        const gsl_vector_float *x, float beta, gsl_vector_float *y);

/* y = alpha op(a) x + beta y, as graft_operator_apply with the work on stream. The data of x and y
 * lie on the operator's first GPU, which must be current, or the status is GRAFT_INVALID_ARGUMENT.
 * For an operator on the CPU they lie on the current GPU, and are copied through the host. */
graft_status graft_operator_apply_device(CBLAS_TRANSPOSE_t op, double alpha,
                                         const graft_operator *a, const gsl_vector *x, double beta,
                                         gsl_vector *y, void *stream);

/* y = alpha op(a) x + beta y on stream, as graft_operator_apply_device for an operator of single
 * precision. */
graft_status graft_operator_apply_float_device(CBLAS_TRANSPOSE_t op, float alpha,
                                               const graft_operator *a, const gsl_vector_float *x,
                                               float beta, gsl_vector_float *y, void *stream);

#ifdef __cplusplus
}
#endif
#endif
