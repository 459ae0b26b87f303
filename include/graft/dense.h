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
 * a cudaStream_t, or on a stream of Graft's if that is NULL, and is complete on return. */
#ifndef GRAFT_DENSE_H
#define GRAFT_DENSE_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#ifdef __cplusplus
extern "C" {
#endif

/* a x = b, for one right-hand side or for one per column. */
graft_status graft_solve(const gsl_matrix *a, const gsl_vector *b, gsl_vector *x);
graft_status graft_solve_many(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x);
graft_status graft_solve_device(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x,
                                void *stream);

/* An inverse's residual is taken on one probe vector. */
graft_status graft_invert(const gsl_matrix *a, gsl_matrix *inverse);
graft_status graft_invert_device(const gsl_matrix *a, gsl_matrix *inverse, void *stream);

/* The Moore-Penrose inverse of a symmetric matrix, of which the lower triangle is read. Eigenvalues
 * no larger in size than cutoff times the largest count as zero; a cutoff of 0 stands for n times
 * the machine's epsilon. rank gets the number of the others, and may be NULL. After
 * GRAFT_INACCURATE, raise the cutoff. */
graft_status graft_pseudo_invert(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                 size_t *rank);
graft_status graft_pseudo_invert_device(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                        size_t *rank, void *stream);

/* A factored matrix. It has its own copy of the matrix, so a may change or go. */
typedef struct graft_factors graft_factors;

/* *factors is NULL after a failure. Cholesky reads only the lower triangle. A matrix that is
 * singular but for rounding is accepted here, and its solves and determinant say so. */
graft_status graft_factor_lu(const gsl_matrix *a, graft_factors **factors);
graft_status graft_factor_cholesky(const gsl_matrix *a, graft_factors **factors);
graft_status graft_factor_lu_device(const gsl_matrix *a, graft_factors **factors, void *stream);
graft_status graft_factor_cholesky_device(const gsl_matrix *a, graft_factors **factors,
                                          void *stream);
void graft_factors_free(graft_factors *factors);

/* The first two take host data and any factors. The third needs factors from a _device function. */
graft_status graft_factors_solve(const graft_factors *factors, const gsl_vector *b, gsl_vector *x);
graft_status graft_factors_solve_many(const graft_factors *factors, const gsl_matrix *b,
                                      gsl_matrix *x);
graft_status graft_factors_solve_device(const graft_factors *factors, const gsl_matrix *b,
                                        gsl_matrix *x, void *stream);

/* det a = sign * exp(log_det). sign may be NULL. It warns if the estimated error of log_det is
 * above 1e-6 max(1, |log_det|). To settle that, an ill-conditioned a is factored again. */
graft_status graft_factors_log_det(const graft_factors *factors, double *log_det, int *sign);

/* An estimate of |a| |a^-1| in the 1-norm, for the cost of about five solves. It is a lower bound,
 * and seldom less than a third of the true value. */
graft_status graft_factors_condition(const graft_factors *factors, double *condition);

/* Cholesky's L, on the host and with zeros above the diagonal, as rmvnorm_chol takes it. */
graft_status graft_factors_lower(const graft_factors *factors, gsl_matrix *lower);

#ifdef __cplusplus
}
#endif
#endif
