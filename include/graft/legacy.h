/* Drop-in wrappers for GSL-era codes. Arrays are row-major, and GSL views work. Every function may
 * be called from several threads.
 *
 * The int functions return 0, a warning (2 or 3), or 4 for any failure. graft_last_status() and
 * graft_last_error() give the exact cause.
 *
 * A program may define any of these names itself and still link the others, from libgraft.a or
 * libgraft.so. Graft calls none of them. */
#ifndef GRAFT_LEGACY_H
#define GRAFT_LEGACY_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Solves a x = b, leaving a and b unchanged. a is n x n, b and x have n entries, and n is at least
 * 1. nplasma labels the error message.
 *
 *   0     solved
 *   2     x is written, but its estimated error exceeds 1e-6 of its largest component, or in
 *         some row with b != 0 the relative residual does
 *   3     x is written, but in some row with b = 0 the absolute residual exceeds 1e-6
 *   4     a is singular and x is untouched; or another failure, and x is NaN */
int solve_matrix(double *a, double *b, int n, double *x, int nplasma);

/* Writes the inverse of a to inverse; both are n x n. The codes are those of solve_matrix, with the
 * residual taken on one probe vector. */
int invert_matrix(double *a, double *inverse, int n);

/* A few words for a code that a function here returned, in static storage. 2 and 4 stand for
 * several statuses, so if the thread's last call gave that code, the words are for its status. */
const char *get_matrix_error_string(int code);

/* Optional: starts the GPU now rather than in a later call. Returns 0, also where the CPU is the
 * device, or 4 if the GPU is missing or fails. */
int cusolver_create(void);

/* Optional: frees the handles and buffers kept between calls; a later call makes them again.
 * Returns 0. */
int cusolver_destroy(void);

/* One draw from N(mean, chol chol^T) per column of x, from the generator r. For x of n rows, mean
 * has n entries and chol is n x n. Only the lower triangle of chol is read. Returns 0, or 4 for a
 * failure such as NULL, a wrong shape, or NaN or infinity in mean or chol. After a failure x is
 * NaN. */
int rmvnorm_chol(const gsl_rng *r, const gsl_vector *mean, const gsl_matrix *chol, gsl_matrix *x);

/* As rmvnorm_chol with the same r, chol and x, and a mean of zero. */
int rmvnorm_chol_mzero(const gsl_rng *r, const gsl_matrix *chol, gsl_matrix *x);

/* y is parameters x chains. py is 3 x chains, with the rows log prior + beta * log likelihood,
 * log likelihood and log prior. A return other than 0 rejects all of y, and the walk goes on. */
typedef int (*llk_post_fn)(const gsl_matrix *y, double beta, gsl_matrix *py, void *data);

/* nsteps random-walk steps of every chain, 0 or more, with proposals from N(x, chol chol^T) that
 * the generator r draws. x is parameters x chains, px holds its densities as py does, and chol is
 * parameters x parameters, of which the lower triangle is read. llk_post is given the proposals,
 * beta and data, which may be NULL.
 *
 * Updates x and px, and adds to the counters naccept and nreject; a failure changes none of them.
 * Returns 0, or 4 for a failure such as NULL, a wrong shape, or NaN or infinity in beta, chol, x or
 * px. Only px may hold -INFINITY. */
int metropolis_step(const gsl_rng *r, const gsl_matrix *chol, double beta, int nsteps,
                    llk_post_fn llk_post, void *data, gsl_matrix *x, gsl_matrix *px,
                    size_t *naccept, size_t *nreject);

/* A matrix of rows x columns, with its entries not set, that copies to and from the GPU at full
 * speed; ordinary memory when no GPU is in use. Free it with matrix_free_pinned. NULL on failure,
 * as when a size is 0 or memory runs out. */
gsl_matrix *matrix_alloc_pinned(size_t rows, size_t columns);

/* Frees m, which is from matrix_alloc_pinned or gsl_matrix_alloc, or is NULL. */
void matrix_free_pinned(gsl_matrix *m);

#ifdef __cplusplus
}
#endif
#endif
