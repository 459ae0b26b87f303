/* The iteration of physics.h as a GSL-era code would have it: one cell after another. Graft enters
 * through solve_matrix alone, and the file is the same for CPU and CUDA builds. batched.h and
 * resident.hpp reach the same answers with many cells at once.
 *
 *   cc ionization.c $(pkg-config --cflags --libs graft) -lm */
#include "gas.h"

#include <graft/legacy.h>

static bool matrix_ion_populations(const struct gas *gas, size_t nplasma) {
  static double a[MAXIONS * MAXIONS];
  static double b[MAXIONS];
  struct plasma *cell = &gas->cells[nplasma];
  double *fraction = &gas->fractions[nplasma * gas->nions];
  for (int niterate = 0; niterate < MAXITERATIONS; niterate++) {
    populate_rate_matrix(gas, cell, a, b);
    const int error = solve_matrix(a, b, (int)gas->nions, fraction, (int)nplasma);
    if (error != 0)
      fprintf(stderr, "%s (%s)\n", get_matrix_error_string(error), graft_last_error());
    if (error == 4)
      return false;
    if (update_cell(gas, cell, fraction))
      return true;
  }
  fprintf(stderr, "cell %zu did not converge\n", nplasma);
  return false;
}

int main(int argc, char **argv) {
  struct gas gas = make_gas(argc, argv);
  bool converged = true;
  for (size_t nplasma = 0; nplasma < gas.ncells && converged; nplasma++)
    converged = matrix_ion_populations(&gas, nplasma);
  if (converged)
    print_gas(&gas);
  free_gas(&gas);
  return converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
