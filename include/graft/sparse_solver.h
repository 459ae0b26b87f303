/* Solves a square sparse system, as `graft solve` does. It chooses among sparse factors, CG and
 * GMRES by the matrix's structure and predicted fill, and goes on to the next until x is right.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_SPARSE_SOLVER_H
#define GRAFT_SPARSE_SOLVER_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_spmatrix.h>
#include <gsl/gsl_vector.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Solves a x = b with the default options. a may have any of GSL's three formats. x needs no first
 * guess, and may be b. It is written after
 *
 *   GRAFT_SUCCESS           the estimated error of x is within 100 times the tolerance of its
 *                           largest entry, and |b - a x| / |b| meets the tolerance unless rounding
 *                           forbids it. If a is singular, x is one of the solutions.
 *   GRAFT_INACCURATE        the estimated error is larger, for the best x that was found
 *   GRAFT_NOT_CONVERGED     there is no solution, or no attempt came near it; x is the best, or 0
 *
 * and is untouched after any other status, such as
 *
 *   GRAFT_INVALID_ARGUMENT  an index of a is out of range
 *   GRAFT_SHAPE_MISMATCH    a is not square, or b or x does not fit it
 *   GRAFT_NOT_FINITE        a or b has NaN or infinity */
graft_status graft_solve_sparse(const gsl_spmatrix *a, const gsl_vector *b, gsl_vector *x);

/* ---- Options. <graft/mpi.h> adds a communicator. */

typedef struct graft_sparse_options graft_sparse_options;

/* Makes *options, with the defaults. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_sparse_options_alloc(graft_sparse_options **options);

/* Frees options, which may be NULL. */
void graft_sparse_options_free(graft_sparse_options *options);

/* Keeps to the method of this name: "lu", "cg" or "gmres". NULL, the default, allows each that
 * suits the matrix. Another name gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_method(graft_sparse_options *options, const char *name);

/* Keeps to the preconditioner of this name: "multigrid", "ilu0", "jacobi" or "none". The iterations
 * then go before the LU. NULL, the default, allows each in turn. Another name gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_preconditioner(graft_sparse_options *options,
                                                     const char *name);

/* The name of the preconditioner with this index, which counts from 0, or NULL after the last. */
const char *graft_sparse_preconditioner_name(size_t index);

/* The tolerance on |b - a x| / |b| in the 2-norm, 1e-8 by default. The error may be 100 times it.
 * One outside (0, 1) gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_tolerance(graft_sparse_options *options, double tolerance);

/* The most iterations for each attempt and right-hand side, 10000 by default. A value outside 1 to
 * INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_max_iterations(graft_sparse_options *options,
                                                     size_t iterations);

/* GMRES keeps length vectors, 30 by default. A value outside 1 to 4096 gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_restart(graft_sparse_options *options, size_t length);

/* The size of the blocks for products and preconditioners. With 0, the default, it is found from
 * the matrix. A size above 256 gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_block_size(graft_sparse_options *options, size_t size);

/* Tells multigrid of the vectors that the matrix barely resists, one in each of 1 to 32 columns.
 * Each run of unknowns_per_node unknowns, from 1 to 256, is a node. They are copied, and NULL, the
 * default, stands for none. A count out of range gives GRAFT_INVALID_ARGUMENT, and NaN or infinity
 * GRAFT_NOT_FINITE. */
graft_status graft_sparse_options_set_near_null(graft_sparse_options *options,
                                                size_t unknowns_per_node,
                                                const gsl_matrix *vectors);

/* As graft_sparse_options_set_near_null with the rigid-body modes of an elastic solid. coordinates
 * has a row for each node, whose unknowns are its displacements along the 2 or 3 columns. Another
 * number of columns gives GRAFT_SHAPE_MISMATCH. */
graft_status graft_sparse_options_set_coordinates(graft_sparse_options *options,
                                                  const gsl_matrix *coordinates);

/* Products follow the schedule in path, a file of `graft tune spmv`, and the iterations go before
 * the LU. It is read when a solver is made. NULL, the default, stands for none. An empty path gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sparse_options_set_schedule(graft_sparse_options *options, const char *path);

/* What one attempt came to. Later releases may add members at the end. */
typedef struct graft_sparse_attempt {
  const char *method, *preconditioner; /* their names */
  graft_status status;                 /* GRAFT_SUCCESS, or why it did not solve the system */
  /* The largest among the right-hand sides. The residual is NaN if the attempt gave no x. */
  size_t iterations;
  double residual; /* |b - a x| / |b| */
  double error;    /* as graft_sparse_solver_error */
  int is_singular; /* whether it found the matrix singular */
  /* For people: "cg with multigrid: converged, 12 iterations, relative residual 9e-09, ...". */
  const char *text;
} graft_sparse_attempt;

/* attempt and its strings last until the function returns. */
typedef void (*graft_sparse_report_fn)(const graft_sparse_attempt *attempt, void *data);

/* A solve calls report with data after each attempt. NULL, the default, asks for no reports. Any
 * values give GRAFT_SUCCESS. */
graft_status graft_sparse_options_set_report(graft_sparse_options *options,
                                             graft_sparse_report_fn report, void *data);

/* ---- A solver for one matrix. It serves one thread at a time. */

typedef struct graft_sparse_solver graft_sparse_solver;

/* Makes *solver for a, in any of GSL's formats. It copies a and options, which may be NULL.
 *
 *   GRAFT_INVALID_ARGUMENT       an index is out of range; or the schedule is unreadable, is faulty
 *                                or is combined with the method "lu"
 *   GRAFT_SHAPE_MISMATCH         a is not square, or the coordinates or near-null vectors do not
 * fit GRAFT_NOT_FINITE             an entry is NaN or infinite GRAFT_NOT_POSITIVE_DEFINITE  the
 * method is "cg", and a is not symmetric */
graft_status graft_sparse_solver_alloc(graft_sparse_solver **solver, const gsl_spmatrix *a,
                                       const graft_sparse_options *options);

/* As graft_sparse_solver_alloc with the same solver and options, for a matrix of n rows. Row i has
 * values[k] in column indices[k], for starts[i] <= k < starts[i + 1]. Indices count from 0 and may
 * come in any order, and entries at one position are summed. It also gives GRAFT_INVALID_ARGUMENT
 * if n is not 1 to INT_MAX, or if starts does not begin at 0 or ever falls. */
graft_status graft_sparse_solver_alloc_csr(graft_sparse_solver **solver, size_t n,
                                           const int *starts, const int *indices,
                                           const double *values,
                                           const graft_sparse_options *options);

/* As graft_sparse_solver_alloc_csr with the same solver, n, indices, values and options, but starts
 * has 64 bits, for more than INT_MAX entries. */
graft_status graft_sparse_solver_alloc_csr64(graft_sparse_solver **solver, size_t n,
                                             const int64_t *starts, const int *indices,
                                             const double *values,
                                             const graft_sparse_options *options);

/* Frees solver, which may be NULL. */
void graft_sparse_solver_free(graft_sparse_solver *solver);

/* Gives the matrix of solver new values, in the number and order of those that it was made from,
 * such as a gsl_spmatrix's data. It keeps the ordering of the factors or the aggregates of
 * multigrid, and redoes the numeric part of the attempt that succeeded last. NaN or infinity gives
 * GRAFT_NOT_FINITE, and the old values stay. */
graft_status graft_sparse_solver_set_values(graft_sparse_solver *solver, const double *values);

/* As graft_sparse_solver_set_values with the same solver, for values on the current GPU, which are
 * read after the work that is queued on stream. If multigrid runs there, they do not visit the
 * host. The work is complete on return. */
graft_status graft_sparse_solver_set_values_device(graft_sparse_solver *solver,
                                                   const double *values, void *stream);

/* As graft_solve_sparse with the same b and x, for the matrix and the options of solver. Each call
 * starts from the attempt that succeeded last, and reuses its factors or preconditioner. If the
 * options leave only one attempt, and it cannot take the matrix, the status is its GRAFT_SINGULAR
 * or GRAFT_NUMERICAL_FAILURE. */
graft_status graft_sparse_solver_solve(graft_sparse_solver *solver, const gsl_vector *b,
                                       gsl_vector *x);

/* As graft_sparse_solver_solve with the same solver and statuses, for a right-hand side in each
 * column of b and its solution in that of x. An attempt must solve them all. */
graft_status graft_sparse_solver_solve_many(graft_sparse_solver *solver, const gsl_matrix *b,
                                            gsl_matrix *x);

/* The iterations behind the x of solver's last solve. It is 0 for the LU, for no x, and for NULL.
 */
size_t graft_sparse_solver_iterations(const graft_sparse_solver *solver);

/* |b - a x| / |b| for the x of solver's last solve, the largest among its columns. It is NaN for no
 * x, and for NULL. */
double graft_sparse_solver_residual(const graft_sparse_solver *solver);

/* Estimates the largest error in the x of solver's last solve, over its largest entry and apart
 * from any null space. It is NaN if nothing was estimated, and for NULL. */
double graft_sparse_solver_error(const graft_sparse_solver *solver);

/* 1 if solver's last solve found the matrix singular to working precision; otherwise 0, and for
 * NULL. */
int graft_sparse_solver_is_singular(const graft_sparse_solver *solver);

#ifdef __cplusplus
}
#endif
#endif
