/* Dense linear systems. A solution is refined with a residual in twice the working precision. The
 * error of every solution and inverse is estimated, and above 1e-6 of the largest entry the status
 * is GRAFT_INACCURATE. So it is for a matrix that is singular but for rounding. The residual is
 * then tested as solve_matrix tests it, which may give GRAFT_RELATIVE_RESIDUAL or
 * GRAFT_ABSOLUTE_RESIDUAL. These three are warnings that come with a result; after any other
 * failure the result is untouched.
 *
 * Views with any stride work. A result may be the very same array as b, or as a for an inverse.
 * Every function may be called from several threads, on one graft_factors too.
 *
 * In the _device functions the GSL structs lie on the host and their data on the calling thread's
 * current GPU; gsl_matrix_view_array makes one from a device pointer. All work is queued on stream,
 * a cudaStream_t, or on a stream of Graft's if that is NULL, and is complete on return.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_DENSE_H
#define GRAFT_DENSE_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Solves a x = b, where a is n x n, and b and x have n entries. Beside the three warnings:
 *
 *   GRAFT_SHAPE_MISMATCH  a is not square, or b or x has another size
 *   GRAFT_NOT_FINITE      a or b has NaN or infinity
 *   GRAFT_SINGULAR        a is singular, or the result overflows */
graft_status graft_solve(const gsl_matrix *a, const gsl_vector *b, gsl_vector *x);

/* As graft_solve, for one right-hand side per column: a is n x n, and b and x are both n x k. */
graft_status graft_solve_many(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x);

/* As graft_solve_many, with the data of a, b and x on the GPU and the work on stream. */
graft_status graft_solve_device(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x,
                                void *stream);

/* Writes the inverse of a to inverse; both are n x n. Its residual is taken on one probe vector.
 * The statuses are those of graft_solve. */
graft_status graft_invert(const gsl_matrix *a, gsl_matrix *inverse);

/* As graft_invert, with the data of a and inverse on the GPU and the work on stream. */
graft_status graft_invert_device(const gsl_matrix *a, gsl_matrix *inverse, void *stream);

/* Writes to inverse the Moore-Penrose inverse of the symmetric a, of which the lower triangle is
 * read; both are n x n. Eigenvalues no larger in size than cutoff times the largest count as zero;
 * a cutoff of 0 stands for n times the machine's epsilon. rank gets the number of the others, and
 * may be NULL.
 *
 *   GRAFT_INACCURATE         inverse and rank are written, but raise the cutoff
 *   GRAFT_INVALID_ARGUMENT   cutoff is outside [0, 1), or n is above 32766 on the CPU
 *   GRAFT_SHAPE_MISMATCH     a is not square, or inverse has another shape
 *   GRAFT_NOT_FINITE         the triangle has NaN or infinity
 *   GRAFT_NUMERICAL_FAILURE  the eigensolver did not converge, or the result overflows */
graft_status graft_pseudo_invert(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                 size_t *rank);

/* As graft_pseudo_invert with the same cutoff, with the data of a and inverse on the GPU and the
 * work on stream. rank lies on the host, and may be NULL. */
graft_status graft_pseudo_invert_device(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                        size_t *rank, void *stream);

/* A factored matrix. It has its own copy of the matrix, so a may change or go. */
typedef struct graft_factors graft_factors;

/* Makes *factors, the LU factors of a, or NULL after a failure. A matrix that is singular but for
 * rounding is accepted here, and its solves and determinant say so. Gives GRAFT_SHAPE_MISMATCH if a
 * is not square, GRAFT_NOT_FINITE if it has NaN or infinity, and GRAFT_SINGULAR if it is
 * singular. */
graft_status graft_factor_lu(const gsl_matrix *a, graft_factors **factors);

/* As graft_factor_lu, but *factors are Cholesky's, and only the lower triangle of a is read. Gives
 * GRAFT_NOT_POSITIVE_DEFINITE if a is not positive definite. */
graft_status graft_factor_cholesky(const gsl_matrix *a, graft_factors **factors);

/* As graft_factor_lu, with the data of a on the GPU and the work on stream. *factors stay there. */
graft_status graft_factor_lu_device(const gsl_matrix *a, graft_factors **factors, void *stream);

/* As graft_factor_cholesky, with the data of a on the GPU and the work on stream. *factors stay
 * there. */
graft_status graft_factor_cholesky_device(const gsl_matrix *a, graft_factors **factors,
                                          void *stream);

/* Frees factors, which may be NULL. */
void graft_factors_free(graft_factors *factors);

/* Solves a x = b with any factors of the n x n matrix a. b and x have n entries, on the host. The
 * statuses are those of graft_solve. */
graft_status graft_factors_solve(const graft_factors *factors, const gsl_vector *b, gsl_vector *x);

/* As graft_factors_solve, for one right-hand side per column: b and x are both n x k. */
graft_status graft_factors_solve_many(const graft_factors *factors, const gsl_matrix *b,
                                      gsl_matrix *x);

/* As graft_factors_solve_many, with the data of b and x on the GPU and the work on stream. Gives
 * GRAFT_INVALID_ARGUMENT unless the factors are from a _device function, and their GPU is
 * current. */
graft_status graft_factors_solve_device(const graft_factors *factors, const gsl_matrix *b,
                                        gsl_matrix *x, void *stream);

/* Writes log_det and sign, where det a = sign * exp(log_det). sign may be NULL. They come with
 * GRAFT_INACCURATE if the estimated error of log_det is above 1e-6 max(1, |log_det|). To settle
 * that, an ill-conditioned a is factored again. */
graft_status graft_factors_log_det(const graft_factors *factors, double *log_det, int *sign);

/* Writes to condition an estimate of |a| |a^-1| in the 1-norm, for the cost of about five solves.
 * It is a lower bound, and seldom less than a third of the true value. However large it is, even
 * infinite, it comes with GRAFT_SUCCESS. */
graft_status graft_factors_condition(const graft_factors *factors, double *condition);

/* Writes Cholesky's L to lower, on the host and with zeros above the diagonal, as rmvnorm_chol
 * takes it. Gives GRAFT_INVALID_ARGUMENT for LU factors, and GRAFT_SHAPE_MISMATCH unless lower has
 * the shape of the factored matrix. */
graft_status graft_factors_lower(const graft_factors *factors, gsl_matrix *lower);

#ifdef __cplusplus
}
#endif
#endif
