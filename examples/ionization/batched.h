/* The iteration of physics.h with its loops exchanged: each pass solves, in one call, all the cells
 * that have not converged. */
#ifndef IONIZATION_BATCHED_H
#define IONIZATION_BATCHED_H

#include "gas.h"

#include <graft/batch.h>

/* Returns whether every cell has converged. */
static inline bool iterate_batched(const struct gas *gas) {
  const size_t n = gas->nions;
  size_t count = gas->ncells;
  size_t *active = (size_t *)allocate_or_exit(count, sizeof(size_t));
  double *a = (double *)allocate_or_exit(count, n * n * sizeof(double));
  double *b = (double *)allocate_or_exit(count, n * sizeof(double));
  for (size_t k = 0; k < count; k++)
    active[k] = k;

  for (int niterate = 0; niterate < MAXITERATIONS && count > 0; niterate++) {
    for (size_t k = 0; k < count; k++)
      populate_rate_matrix(gas, &gas->cells[active[k]], &a[k * n * n], &b[k * n]);
    /* The solutions replace b. NOLINTNEXTLINE(modernize-use-nullptr) */
    if (graft_solve_batched(count, n, a, b, b, NULL) != GRAFT_SUCCESS) {
      fprintf(stderr, "%s\n", graft_last_error());
      break;
    }
    size_t kept = 0;
    for (size_t k = 0; k < count; k++)
      if (update_cell(gas, &gas->cells[active[k]], &b[k * n]))
        memcpy(&gas->fractions[active[k] * n], &b[k * n], n * sizeof(double));
      else
        active[kept++] = active[k];
    count = kept;
  }

  if (count > 0)
    fprintf(stderr, "%zu cells did not converge\n", count);
  free(active);
  free(a);
  free(b);
  return count == 0;
}

#endif
