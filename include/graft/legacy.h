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

/* Solves a x = b, leaving a and b unchanged. nplasma labels the error message.
 *   0     solved
 *   2     x is written, but its estimated error exceeds 1e-6 of its largest component, or in
 *         some row with b != 0 the relative residual does
 *   3     x is written, but in some row with b = 0 the absolute residual exceeds 1e-6
 *   4     a is singular and x is untouched; or another failure, and x is NaN */
int solve_matrix(double *a, double *b, int n, double *x, int nplasma);

/* The same codes, with the residual taken on one probe vector. */
int invert_matrix(double *a, double *inverse, int n);

const char *get_matrix_error_string(int code);

/* Optional. The first starts the GPU now rather than in a later call. The second frees the handles
 * and buffers kept between calls; a later call makes them again. */
int cusolver_create(void);
int cusolver_destroy(void);

/* One draw from N(mean, chol chol^T) per column of x. Only the lower triangle of chol is read.
 * After a failure x is NaN. */
int rmvnorm_chol(const gsl_rng *r, const gsl_vector *mean, const gsl_matrix *chol, gsl_matrix *x);
int rmvnorm_chol_mzero(const gsl_rng *r, const gsl_matrix *chol, gsl_matrix *x);

/* y is parameters x chains. py is 3 x chains, with the rows log prior + beta * log likelihood,
 * log likelihood and log prior. A return other than 0 rejects all of y, and the walk goes on. */
typedef int (*llk_post_fn)(const gsl_matrix *y, double beta, gsl_matrix *py, void *data);

/* nsteps random-walk steps of every chain, with proposals from N(x, chol chol^T). Updates x and px
 * and adds to the two counters; a failure changes none of them. */
int metropolis_step(const gsl_rng *r, const gsl_matrix *chol, double beta, int nsteps,
                    llk_post_fn llk_post, void *data, gsl_matrix *x, gsl_matrix *px,
                    size_t *naccept, size_t *nreject);

/* A matrix that copies to and from the GPU at full speed; ordinary memory when no GPU is in use.
 * NULL on failure. */
gsl_matrix *matrix_alloc_pinned(size_t rows, size_t columns);
void matrix_free_pinned(gsl_matrix *m);

#ifdef __cplusplus
}
#endif
#endif
