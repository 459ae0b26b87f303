/* Dense products, with the arguments of GSL's gsl_blas_* and any submatrix or stride. If beta is 0
 * the result's old values are not read, and if alpha is 0 the factors are not. The result must not
 * overlap a factor. Every function may be called from several threads.
 *
 * In the _device functions the GSL structs lie on the host and their data on the calling thread's
 * current GPU. They queue their work on stream, a cudaStream_t, and return at once. If stream is
 * NULL they use one of Graft's, and the work is complete on return. <graft/status.h> has the
 * statuses that any call can give. */
#ifndef GRAFT_PRODUCTS_H
#define GRAFT_PRODUCTS_H

#include <graft/status.h>

#include <gsl/gsl_blas_types.h>
#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#ifdef __cplusplus
extern "C" {
#endif

/* y = alpha op(a) x + beta y, where op is CblasNoTrans, or CblasTrans or CblasConjTrans for the
 * transpose. Gives GRAFT_SHAPE_MISMATCH if x or y does not fit op(a), and GRAFT_INVALID_ARGUMENT
 * for another op, a size above INT_MAX, or a y that overlaps a or x. */
graft_status graft_dgemv(CBLAS_TRANSPOSE_t op, double alpha, const gsl_matrix *a,
                         const gsl_vector *x, double beta, gsl_vector *y);

/* y = alpha op(a) x + beta y, as graft_dgemv in single precision. */
graft_status graft_sgemv(CBLAS_TRANSPOSE_t op, float alpha, const gsl_matrix_float *a,
                         const gsl_vector_float *x, float beta, gsl_vector_float *y);

/* y = alpha op(a) x + beta y, as graft_dgemv with the data on the GPU and the work on stream. */
graft_status graft_dgemv_device(CBLAS_TRANSPOSE_t op, double alpha, const gsl_matrix *a,
                                const gsl_vector *x, double beta, gsl_vector *y, void *stream);

/* y = alpha op(a) x + beta y, as graft_sgemv with the data on the GPU and the work on stream. */
graft_status graft_sgemv_device(CBLAS_TRANSPOSE_t op, float alpha, const gsl_matrix_float *a,
                                const gsl_vector_float *x, float beta, gsl_vector_float *y,
                                void *stream);

/* y = alpha a x + beta y for a symmetric a, of which one triangle, CblasLower or CblasUpper, is
 * read, once. The same call on the same hardware and tuning gives the same bits. Gives
 * GRAFT_SHAPE_MISMATCH if a is not square or x or y does not fit it, and GRAFT_INVALID_ARGUMENT for
 * another triangle, a size above INT_MAX, or a y that overlaps a or x. */
graft_status graft_dsymv(CBLAS_UPLO_t triangle, double alpha, const gsl_matrix *a,
                         const gsl_vector *x, double beta, gsl_vector *y);

/* y = alpha a x + beta y from one triangle of a, as graft_dsymv in single precision. */
graft_status graft_ssymv(CBLAS_UPLO_t triangle, float alpha, const gsl_matrix_float *a,
                         const gsl_vector_float *x, float beta, gsl_vector_float *y);

/* y = alpha a x + beta y from one triangle of a, as graft_dsymv with the data on the GPU and the
 * work on stream. */
graft_status graft_dsymv_device(CBLAS_UPLO_t triangle, double alpha, const gsl_matrix *a,
                                const gsl_vector *x, double beta, gsl_vector *y, void *stream);

/* y = alpha a x + beta y from one triangle of a, as graft_ssymv with the data on the GPU and the
 * work on stream. */
graft_status graft_ssymv_device(CBLAS_UPLO_t triangle, float alpha, const gsl_matrix_float *a,
                                const gsl_vector_float *x, float beta, gsl_vector_float *y,
                                void *stream);

/* For graft_dgemm and <graft/operator.h>. Wherever options are taken, NULL stands for the defaults.
 */
typedef struct graft_product_options graft_product_options;

/* Makes *options, with the defaults. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_product_options_alloc(graft_product_options **options);

/* Frees options, which may be NULL. Operators that were made with them do not need them. */
void graft_product_options_free(graft_product_options *options);

/* Shares the work among the count GPUs in gpus, by CUDA's numbers, whatever its size. The list is
 * copied, and may name one more than once. A count of 0, where gpus may be NULL, returns the choice
 * to Graft, and the device setting "cpu" overrides any list. Gives GRAFT_INVALID_ARGUMENT for a
 * count above 64 or a negative number; for a GPU that is not there, the call that takes the options
 * does. */
graft_status graft_product_options_set_gpus(graft_product_options *options, size_t count,
                                            const int *gpus);

/* The most bytes that graft_dgemm's tiles take on any one GPU, beside cuBLAS's own workspace. The
 * default, 0, is most of what is free. Any other limit below 65536 gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_product_options_set_memory_limit(graft_product_options *options, size_t bytes);

/* The size of a sparse matrix's blocks, from 1 to 256; more gives GRAFT_INVALID_ARGUMENT. The
 * default, 0, finds the one that stores the fewest bytes. */
graft_status graft_product_options_set_block_size(graft_product_options *options, size_t size);

/* c = alpha op_a(a) op_b(b) + beta c for host matrices, which may be larger than GPU memory. Those
 * from matrix_alloc_pinned travel fastest. op_a and op_b are as the op of graft_dgemv, and options
 * may be NULL. Gives GRAFT_SHAPE_MISMATCH if the three shapes do not fit, and
 * GRAFT_INVALID_ARGUMENT for an unknown op_a or op_b, or a c that overlaps a or b. */
graft_status graft_dgemm(CBLAS_TRANSPOSE_t op_a, CBLAS_TRANSPOSE_t op_b, double alpha,
                         const gsl_matrix *a, const gsl_matrix *b, double beta, gsl_matrix *c,
                         const graft_product_options *options);

#ifdef __cplusplus
}
#endif
#endif
