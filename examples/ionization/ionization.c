/* The ionization balance of a photoionized gas, written as a GSL-era code would be. The electron
 * density depends on the ion fractions and the rates depend on it, so each cell iterates. Graft
 * enters through solve_matrix alone, and the file is the same for CPU and CUDA builds.
 *
 *   cc ionization.c $(pkg-config --cflags --libs graft) -lm
 *
 * The rates are hydrogenic scalings, not atomic data. */
#include <graft/legacy.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NELEMENTS 6
#define NIONS 56 /* the sum of z + 1 */
#define NPLASMA 8
#define MAXITERATIONS 200
#define TOLERANCE 1e-10

static const struct element {
  int z;
  double abundance;
} elements[NELEMENTS] = {{1, 1.0}, {2, 0.085}, {6, 2.7e-4}, {7, 6.8e-5}, {8, 4.9e-4}, {26, 3.2e-5}};

struct plasma {
  int nplasma;
  double nh, t_e, flux; /* hydrogen density in cm^-3, temperature in K, hydrogen's rate in s^-1 */
  double ne;
  double fraction[NIONS];
};

/* From charge to charge + 1, per second. */
static double ionization_rate(const struct plasma *cell, int charge) {
  const double threshold = 157800.0 * (charge + 1) * (charge + 1); /* K */
  const double collisions = 5.8e-11 * sqrt(cell->t_e) * exp(-threshold / cell->t_e) * cell->ne;
  return (cell->flux + collisions) / pow(charge + 1, 4);
}

/* From charge + 1 to charge, per second. */
static double recombination_rate(const struct plasma *cell, int charge) {
  return 2.6e-13 * pow(charge + 1, 2.4) * pow(cell->t_e / 1e4, -0.7) * cell->ne;
}

/* Each ion's gains equal its losses. An element's first equation is replaced by: the fractions sum
 * to 1. */
static void populate_rate_matrix(const struct plasma *cell, double *a, double *b) {
  memset(a, 0, sizeof(double) * NIONS * NIONS);
  memset(b, 0, sizeof(double) * NIONS);
  for (int nelem = 0, first = 0; nelem < NELEMENTS; first += elements[nelem++].z + 1) {
    for (int charge = 0; charge < elements[nelem].z; charge++) {
      const int lower = first + charge;
      const int upper = lower + 1;
      a[lower * NIONS + lower] -= ionization_rate(cell, charge);
      a[upper * NIONS + lower] += ionization_rate(cell, charge);
      a[upper * NIONS + upper] -= recombination_rate(cell, charge);
      a[lower * NIONS + upper] += recombination_rate(cell, charge);
    }
    for (int charge = 0; charge <= elements[nelem].z; charge++)
      a[first * NIONS + first + charge] = 1.0;
    b[first] = 1.0;
  }
}

static double mean_charge(const struct plasma *cell, int nelem) {
  int first = 0;
  double mean = 0.0;
  for (int n = 0; n < nelem; n++)
    first += elements[n].z + 1;
  for (int charge = 1; charge <= elements[nelem].z; charge++)
    mean += charge * cell->fraction[first + charge];
  return mean;
}

/* Returns the number of iterations, or 0 on failure. */
static int matrix_ion_populations(struct plasma *cell) {
  static double a[NIONS * NIONS];
  static double b[NIONS];
  cell->ne = cell->nh;
  for (int niterate = 1; niterate <= MAXITERATIONS; niterate++) {
    populate_rate_matrix(cell, a, b);
    const int error = solve_matrix(a, b, NIONS, cell->fraction, cell->nplasma);
    if (error != 0)
      fprintf(stderr, "%s (%s)\n", get_matrix_error_string(error), graft_last_error());
    if (error == 4)
      return 0;

    double ne = 0.0;
    for (int nelem = 0; nelem < NELEMENTS; nelem++)
      ne += cell->nh * elements[nelem].abundance * mean_charge(cell, nelem);
    if (fabs(ne - cell->ne) < TOLERANCE * ne)
      return niterate;
    cell->ne = sqrt(ne * cell->ne);
  }
  fprintf(stderr, "cell %d did not converge\n", cell->nplasma);
  return 0;
}

int main(void) {
  printf("cell      flux     ne/nh       H I  charge of O  charge of Fe\n");
  for (int n = 0; n < NPLASMA; n++) {
    struct plasma cell = {n, 1e8, 1e4, 1e-6 * pow(20.0, n), 0.0, {0.0}};
    if (matrix_ion_populations(&cell) == 0)
      return EXIT_FAILURE;
    printf("%4d %9.2e %9.6f %9.3e %12.5f %13.5f\n", n, cell.flux, cell.ne / cell.nh,
           cell.fraction[0], mean_charge(&cell, 4), mean_charge(&cell, 5));
  }
  return EXIT_SUCCESS;
}
