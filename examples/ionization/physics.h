/* The ionization balance of a photoionized gas, for C, C++ and device code. The electron density
 * depends on the ion fractions and the rates depend on it, so each cell iterates.
 *
 * The rates are hydrogenic scalings, not atomic data. */
#ifndef IONIZATION_PHYSICS_H
#define IONIZATION_PHYSICS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

#define MAXITERATIONS 200
#define TOLERANCE 1e-10

struct ion {
  int z, charge;
  double abundance; /* of its element, relative to hydrogen */
  double alpha;     /* recombination coefficient at 10,000 K, in cm^3 s^-1 */
};

struct plasma {
  double nh, t_e, flux; /* hydrogen density in cm^-3, temperature in K, hydrogen's rate in s^-1 */
  double ne;
};

struct gas {
  size_t ncells, nions;
  struct ion *ions; /* element by element, in order of charge */
  struct plasma *cells;
  double *fractions; /* ncells x nions */
};

/* To the next charge, per second. */
static inline ANYWHERE double ionization_rate(const struct plasma *cell, const struct ion *ion) {
  const double square = (ion->charge + 1.0) * (ion->charge + 1.0);
  const double threshold = 157800.0 * square; /* K */
  const double collisions = 5.8e-11 * sqrt(cell->t_e) * exp(-threshold / cell->t_e) * cell->ne;
  return (cell->flux + collisions) / (square * square);
}

/* To the charge before, per second. */
static inline ANYWHERE double recombination_rate(const struct plasma *cell, const struct ion *ion) {
  return ion->alpha * pow(cell->t_e / 1e4, -0.7) * cell->ne;
}

/* Ion i's gains equal its losses. A neutral atom's equation is replaced by: the fractions of its
 * element sum to 1. The row and b start as zeros. */
static inline ANYWHERE void populate_row(const struct gas *gas, const struct plasma *cell, size_t i,
                                         double *row, double *b) {
  const struct ion *ion = &gas->ions[i];
  if (ion->charge == 0) {
    for (int charge = 0; charge <= ion->z; charge++)
      row[i + charge] = 1.0;
    b[i] = 1.0;
    return;
  }
  row[i - 1] = ionization_rate(cell, ion - 1);
  row[i] = -recombination_rate(cell, ion);
  if (ion->charge < ion->z) {
    row[i] -= ionization_rate(cell, ion);
    row[i + 1] = recombination_rate(cell, ion + 1);
  }
}

/* The free electrons that an ion gives, per hydrogen nucleus. */
static inline ANYWHERE double electrons_from(const struct ion *ion, double fraction) {
  return ion->abundance * ion->charge * fraction;
}

/* Moves the electron density towards what all ions give. Returns whether it was there already. */
static inline ANYWHERE bool relax(struct plasma *cell, double electrons) {
  const double ne = cell->nh * electrons;
  if (fabs(ne - cell->ne) < TOLERANCE * ne)
    return true;
  cell->ne = sqrt(ne * cell->ne);
  return false;
}

/* The two halves of an iteration, for one thread. */

static inline void populate_rate_matrix(const struct gas *gas, const struct plasma *cell, double *a,
                                        double *b) {
  memset(a, 0, sizeof(double) * gas->nions * gas->nions);
  memset(b, 0, sizeof(double) * gas->nions);
  for (size_t i = 0; i < gas->nions; i++)
    populate_row(gas, cell, i, &a[i * gas->nions], b);
}

static inline bool update_cell(const struct gas *gas, struct plasma *cell, const double *fraction) {
  double electrons = 0.0;
  for (size_t i = 0; i < gas->nions; i++)
    electrons += electrons_from(&gas->ions[i], fraction[i]);
  return relax(cell, electrons);
}

#endif
