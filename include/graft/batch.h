/* Many independent systems in one call. Each member is solved and tested as in <graft/dense.h>,
 * which also describes the _device functions.
 *
 * status, on the host, gets one code per member, and may be NULL. A member that fails leaves its
 * result untouched, and the others go on. The call returns the first member's failure, or else the
 * first warning, and graft_last_error() names the member. If the call as a whole fails, the members
 * that it did not finish get its code. A count of 0 is a success. */
#ifndef GRAFT_BATCH_H
#define GRAFT_BATCH_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Members of one size, row-major and back to back: a and inverse are count x n x n, and b and x
 * are count x n. */
graft_status graft_solve_batched(size_t count, size_t n, const double *a, const double *b,
                                 double *x, graft_status *status);
graft_status graft_invert_batched(size_t count, size_t n, const double *a, double *inverse,
                                  graft_status *status);
graft_status graft_solve_batched_device(size_t count, size_t n, const double *a, const double *b,
                                        double *x, graft_status *status, void *stream);
graft_status graft_invert_batched_device(size_t count, size_t n, const double *a, double *inverse,
                                         graft_status *status, void *stream);

/* Members of any sizes and strides, anywhere in memory. A NULL or misshapen member fails the whole
 * call before any is solved. */
graft_status graft_solve_mixed(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                               gsl_vector *const *x, graft_status *status);
graft_status graft_invert_mixed(size_t count, gsl_matrix *const *a, gsl_matrix *const *inverse,
                                graft_status *status);
graft_status graft_solve_mixed_device(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                                      gsl_vector *const *x, graft_status *status, void *stream);
graft_status graft_invert_mixed_device(size_t count, gsl_matrix *const *a,
                                       gsl_matrix *const *inverse, graft_status *status,
                                       void *stream);

#ifdef __cplusplus
}
#endif
#endif
