/* Iterative solvers for a x = b. They run where a lies, and serve one thread at a time.
 * <graft/status.h> has the statuses that any call can give. */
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

/* Makes *solver, which applies method to the operator a. The preconditioner is an operator near the
 * inverse of a, or NULL. Both may be freed at any time. Gives GRAFT_SHAPE_MISMATCH if a is not
 * square or the preconditioner has another shape, and GRAFT_INVALID_ARGUMENT if method is unknown
 * or the two differ in precision. */
graft_status graft_krylov_alloc(graft_krylov **solver, graft_krylov_method method,
                                const graft_operator *a, const graft_operator *preconditioner);

/* Frees solver, which may be NULL. */
void graft_krylov_free(graft_krylov *solver);

/* The tolerance on |b - a x| / |b| in the 2-norm. The default is 1e-8, or 1e-5 in single precision.
 * The error of x may be 100 times it, relative to x's largest entry. One outside [0, 1) gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_krylov_set_tolerance(graft_krylov *solver, double tolerance);

/* The most iterations of one solve, 10000 by default. A value above INT_MAX gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_krylov_set_max_iterations(graft_krylov *solver, size_t iterations);

/* GMRES keeps length vectors, 30 by default. A value outside 1 to 4096 gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_krylov_set_restart(graft_krylov *solver, size_t length);

/* With is_on 0, solver stops at the residual test and does not estimate the error. That suits a
 * caller whose outer iteration has a test of its own, such as Newton's method. The default is 1.
 * Any value gives GRAFT_SUCCESS. */
graft_status graft_krylov_set_error_check(graft_krylov *solver, int is_on);

/* Solves a x = b for host vectors. x holds the first guess, such as zeros, and must not overlap b.
 * To estimate the error, the first solve with a matrix, and each with a callback, may also solve
 * for a right-hand side of noise. x gets the best iterate after
 *
 *   GRAFT_SUCCESS                the estimated error is within its bound, and the true residual
 *                                meets the tolerance unless rounding forbids it
 *   GRAFT_INACCURATE             the residual meets the tolerance, but x cannot be shown right
 *   GRAFT_NOT_CONVERGED          the iteration limit is reached
 *   GRAFT_STAGNATION             three restarts in a row each gained less than 0.1%, or rounding
 *                                allows neither the residual nor the error that is asked for
 *   GRAFT_BREAKDOWN              a or the preconditioner is singular, or gave NaN or infinity
 *   GRAFT_NOT_POSITIVE_DEFINITE  CG met a direction that shows it, of a or of the preconditioner
 *
 * There is no solution after
 *
 *   GRAFT_INVALID_ARGUMENT       x overlaps b, or a has the other precision
 *   GRAFT_SHAPE_MISMATCH         b or x does not fit a
 *   GRAFT_NOT_FINITE             b, the first guess or its product with a has NaN or infinity
 *   GRAFT_MODEL_FAILURE          an operator's callback did not return 0 */
graft_status graft_krylov_solve(graft_krylov *solver, const gsl_vector *b, gsl_vector *x);

/* As graft_krylov_solve, where b, x and the operators have single precision. */
graft_status graft_krylov_solve_float(graft_krylov *solver, const gsl_vector_float *b,
                                      gsl_vector_float *x);

/* As graft_krylov_solve, but takes b, x and stream as graft_operator_apply_device takes its own.
 * The work is complete on return. */
graft_status graft_krylov_solve_device(graft_krylov *solver, const gsl_vector *b, gsl_vector *x,
                                       void *stream);

/* As graft_krylov_solve_device on stream, where b, x and the operators have single precision. */
graft_status graft_krylov_solve_float_device(graft_krylov *solver, const gsl_vector_float *b,
                                             gsl_vector_float *x, void *stream);

/* The iterations that the last solve spent on x; 0 before the first, and for NULL. */
size_t graft_krylov_iterations(const graft_krylov *solver);

/* |b - a x| / |b| of the last solve, computed from x itself; NaN if there is none, and for NULL. */
double graft_krylov_residual(const graft_krylov *solver);

/* Estimates the largest error in the x of solver's last solve, over its largest entry and apart
 * from any null space. It is NaN if nothing was estimated, and for NULL. */
double graft_krylov_error(const graft_krylov *solver);

/* 1 if solver's last solve found a singular, or too nearly so for its method and preconditioner;
 * otherwise 0, and for NULL. */
int graft_krylov_is_singular(const graft_krylov *solver);

#ifdef __cplusplus
}
#endif
#endif
