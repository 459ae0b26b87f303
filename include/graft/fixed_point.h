/* Iterates many independent cells to their fixed points: assemble a x = b from the cell's state,
 * solve, update the state from x, and test. A cell drops out once it has converged or failed.
 * <graft/fixed_point.hpp> takes C++ functors for one cell in place of these callbacks.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_FIXED_POINT_H
#define GRAFT_FIXED_POINT_H

#include <graft/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Some of the cells that are still iterating. Graft makes this struct, and may add to its end. */
typedef struct graft_cells {
  size_t count, n;
  int iteration;      /* from 0 */
  const size_t *cell; /* count: the number of the cell that each system belongs to */
  double *a, *b;      /* count x n x n and count x n: zeros, for assemble to fill in */
  const double *x;    /* count x n: for update */
  const int *solved;  /* count: 0 where there is no x, and update must leave the cell alone */
  int *converged;     /* count: zeros, for update to set */
  void *stream;       /* a cudaStream_t, or NULL on the host */
} graft_cells;

/* A return other than 0 ends the call with GRAFT_MODEL_FAILURE. */
typedef int (*graft_cells_fn)(const graft_cells *cells, void *data);

/* Iterates this many cells, each with n unknowns, for at most max_iterations solves. assemble fills
 * in the systems and update takes their solutions; both are given data, which may be NULL.
 *
 * status and iterations have one entry per cell, lie on the host, and may be NULL. A cell's status
 * is that of its last solve, or GRAFT_NOT_CONVERGED after max_iterations solves. The call returns
 * as those of <graft/batch.h> do. As a whole it gives GRAFT_MODEL_FAILURE if a callback ends it,
 * and GRAFT_INVALID_ARGUMENT if n or max_iterations is below 1, threads is negative, or cells or n
 * is above INT_MAX.
 *
 * At most `threads` callbacks run at once, on different cells. 1 keeps them in the calling thread,
 * and 0 stands for the rank's share of the cores. */
graft_status graft_fixed_point(size_t cells, size_t n, int max_iterations, graft_cells_fn assemble,
                               graft_cells_fn update, void *data, graft_status *status,
                               int *iterations, int threads);

/* As graft_fixed_point with the same cells, n, max_iterations, data, status and iterations, but the
 * arrays of graft_cells lie on the calling thread's current GPU, and never leave it. assemble and
 * update queue their work on the stream of graft_cells, and return without waiting for it. That is
 * stream, or a stream of Graft's if that is NULL. All work is complete on return. */
graft_status graft_fixed_point_device(size_t cells, size_t n, int max_iterations,
                                      graft_cells_fn assemble, graft_cells_fn update, void *data,
                                      graft_status *status, int *iterations, void *stream);

#ifdef __cplusplus
}
#endif
#endif
