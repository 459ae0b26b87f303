/* metropolis_step for a posterior that is evaluated on the GPU. <graft/status.h> has the statuses
 * that any call can give. */
#ifndef GRAFT_METROPOLIS_H
#define GRAFT_METROPOLIS_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_rng.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As llk_post_fn, but y->data and py->data are device pointers. Queue the work on stream, which is
 * a cudaStream_t, and return without waiting for it. */
typedef int (*graft_llk_post_device_fn)(const gsl_matrix *y, double beta, gsl_matrix *py,
                                        void *data, void *stream);

/* nsteps random-walk steps of every chain, with proposals from N(x, chol chol^T) that the generator
 * r draws. x is parameters x chains, px is 3 x chains, and chol is parameters x parameters, of
 * which the lower triangle is read. llk_post is given the proposals, beta and data, which may be
 * NULL. It updates x and px, and adds to the counters naccept and nreject, which lie on the host.
 *
 * The chains stay on the calling thread's current GPU for all nsteps steps. The data of chol, x and
 * px may each lie in host or device memory. All work is queued on stream, or on a stream of Graft's
 * if that is NULL, and is complete on return.
 *
 *   GRAFT_INVALID_ARGUMENT  nsteps is negative
 *   GRAFT_SHAPE_MISMATCH    chol or px does not fit x
 *   GRAFT_NOT_FINITE        beta, chol, x or px has NaN or infinity, other than -INFINITY in px */
graft_status graft_metropolis_step_device(const gsl_rng *r, const gsl_matrix *chol, double beta,
                                          int nsteps, graft_llk_post_device_fn llk_post, void *data,
                                          gsl_matrix *x, gsl_matrix *px, size_t *naccept,
                                          size_t *nreject, void *stream);

#ifdef __cplusplus
}
#endif
#endif
