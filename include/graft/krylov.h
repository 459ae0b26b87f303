/* Iterative solvers for a x = b. They run where a lies, and serve one thread at a time. */
#ifndef GRAFT_KRYLOV_H
#define GRAFT_KRYLOV_H

#include <graft/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum graft_krylov_method {
  GRAFT_CG = 1,   /* a and the preconditioner must be symmetric and positive definite */
  GRAFT_GMRES = 2 /* restarted, and preconditioned on the right */
} graft_krylov_method;

typedef struct graft_krylov graft_krylov;

/* The preconditioner is an operator near the inverse of a, or NULL. Both may be freed at any time.
 */
graft_status graft_krylov_alloc(graft_krylov **solver, graft_krylov_method method,
                                const graft_operator *a, const graft_operator *preconditioner);
void graft_krylov_free(graft_krylov *solver);

/* On |b - a x| / |b| in the 2-norm. The default is 1e-8, or 1e-5 in single precision. */
graft_status graft_krylov_set_tolerance(graft_krylov *solver, double tolerance);
/* The default is 10000. */
graft_status graft_krylov_set_max_iterations(graft_krylov *solver, size_t iterations);
/* GMRES keeps this many vectors: 30 by default, and at most 4096. */
graft_status graft_krylov_set_restart(graft_krylov *solver, size_t length);

/* x holds the first guess, such as zeros, and must not overlap b. The true residual is taken at the
 * start, at each restart and at the end, and x gets the iterate with the least after
 *
 *   GRAFT_SUCCESS                the true residual meets the tolerance
 *   GRAFT_NOT_CONVERGED          the iteration limit is reached
 *   GRAFT_STAGNATION             three restarts in a row each gained less than 0.1%
 *   GRAFT_BREAKDOWN              a or the preconditioner is singular, or gave NaN or infinity
 *   GRAFT_NOT_POSITIVE_DEFINITE  CG met a direction that shows it, of a or of the preconditioner
 *
 * The _device functions take vectors as graft_operator_apply_device does, and are complete on
 * return. */
graft_status graft_krylov_solve(graft_krylov *solver, const gsl_vector *b, gsl_vector *x);
graft_status graft_krylov_solve_float(graft_krylov *solver, const gsl_vector_float *b,
                                      gsl_vector_float *x);
graft_status graft_krylov_solve_device(graft_krylov *solver, const gsl_vector *b, gsl_vector *x,
                                       void *stream);
graft_status graft_krylov_solve_float_device(graft_krylov *solver, const gsl_vector_float *b,
                                             gsl_vector_float *x, void *stream);

/* Of the last solve. The residual is |b - a x| / |b|, computed from x itself, or NaN if there is
 * none. */
size_t graft_krylov_iterations(const graft_krylov *solver);
double graft_krylov_residual(const graft_krylov *solver);

#ifdef __cplusplus
}
#endif
#endif
