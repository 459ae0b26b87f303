/* Many independent systems in one call. Each member is solved and tested as in <graft/dense.h>,
 * which also describes the _device functions.
 *
 * status, on the host, gets one code per member, and may be NULL. A member that fails leaves its
 * result untouched, and the others go on. The call returns the first member's failure, or else the
 * first warning, and graft_last_error() names the member. If the call as a whole fails, the members
 * that it did not finish get its code. A count of 0 is a success. <graft/status.h> has the statuses
 * that any call can give. */
#ifndef GRAFT_BATCH_H
#define GRAFT_BATCH_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Solves a x = b for count members of n rows, row-major and back to back: a is count x n x n, and b
 * and x are count x n. A member's status is a warning, GRAFT_NOT_FINITE or GRAFT_SINGULAR as from
 * graft_solve. The whole call gives GRAFT_INVALID_ARGUMENT if n is 0, or n or count is above
 * INT_MAX. */
graft_status graft_solve_batched(size_t count, size_t n, const double *a, const double *b,
                                 double *x, graft_status *status);

/* Inverts count members of n rows, row-major and back to back: a and inverse are count x n x n.
 * status and the return value are as from graft_solve_batched. */
graft_status graft_invert_batched(size_t count, size_t n, const double *a, double *inverse,
                                  graft_status *status);

/* As graft_solve_batched for count members of n rows, with a, b and x on the GPU and the work on
 * stream. status stays on the host. */
graft_status graft_solve_batched_device(size_t count, size_t n, const double *a, const double *b,
                                        double *x, graft_status *status, void *stream);

/* As graft_invert_batched for count members of n rows, with a and inverse on the GPU and the work
 * on stream. status stays on the host. */
graft_status graft_invert_batched_device(size_t count, size_t n, const double *a, double *inverse,
                                         graft_status *status, void *stream);

/* Solves a[k] x[k] = b[k] for count members of any sizes and strides, anywhere in memory. A
 * member's status is as from graft_solve_batched. A NULL or misshapen member fails the whole call
 * before any is solved, with GRAFT_INVALID_ARGUMENT or GRAFT_SHAPE_MISMATCH. */
graft_status graft_solve_mixed(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                               gsl_vector *const *x, graft_status *status);

/* Writes the inverse of a[k] to inverse[k], for count members of any sizes and strides. status and
 * the return value are as from graft_solve_mixed. */
graft_status graft_invert_mixed(size_t count, gsl_matrix *const *a, gsl_matrix *const *inverse,
                                graft_status *status);

/* As graft_solve_mixed for count members, with their data on the GPU and the work on stream. The
 * lists a, b and x, their GSL structs and status stay on the host. */
graft_status graft_solve_mixed_device(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                                      gsl_vector *const *x, graft_status *status, void *stream);

/* As graft_invert_mixed for count members, with their data on the GPU and the work on stream. The
 * lists a and inverse, their GSL structs and status stay on the host. */
graft_status graft_invert_mixed_device(size_t count, gsl_matrix *const *a,
                                       gsl_matrix *const *inverse, graft_status *status,
                                       void *stream);

#ifdef __cplusplus
}
#endif
#endif
