/* What the three programs share: their arguments, [CELLS [IONS]], the gas and the output. */
#ifndef IONIZATION_GAS_H
#define IONIZATION_GAS_H

#include "physics.h"

#include <stdio.h>
#include <stdlib.h>

#define MAXIONS 178

/* The first 32 are those of H, He and Fe. 56 add C, N and O, and 178 the other common elements. */
static inline void list_ions(struct ion *ions, size_t nions) {
  static const struct {
    int z;
    double abundance;
  } elements[] = {{1, 1.0},     {2, 0.085},   {26, 3.2e-5}, {6, 2.7e-4},  {7, 6.8e-5},
                  {8, 4.9e-4},  {10, 8.5e-5}, {11, 1.7e-6}, {12, 4.0e-5}, {13, 2.8e-6},
                  {14, 3.2e-5}, {16, 1.3e-5}, {18, 2.5e-6}, {20, 2.2e-6}};
  for (size_t i = 0, nelem = 0; i < nions; nelem++)
    for (int charge = 0; charge <= elements[nelem].z && i < nions; charge++) {
      const struct ion next = {elements[nelem].z, charge, elements[nelem].abundance,
                               2.6e-13 * pow(charge, 2.4)};
      ions[i++] = next;
    }
}

/* The flux rises by nine decades from the first cell to the last. */
static inline struct plasma first_guess(size_t k, size_t ncells) {
  const double step = k == 0 ? 0.0 : 7.0 * (double)k / (double)(ncells - 1);
  const struct plasma cell = {1e8, 1e4, 1e-6 * pow(20.0, step), 1e8};
  return cell;
}

static inline void *allocate_or_exit(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    fprintf(stderr, "out of memory\n");
    exit(EXIT_FAILURE);
  }
  return memory;
}

/* 0 unless the text is a positive number. */
static inline size_t parse_count(const char *text) {
  char *end;
  const long count = strtol(text, &end, 10);
  return *end == '\0' && count > 0 ? (size_t)count : 0;
}

static inline struct gas make_gas(int argc, char **argv) {
  struct gas made;
  made.ncells = argc > 1 ? parse_count(argv[1]) : 8;
  made.nions = argc > 2 ? parse_count(argv[2]) : 56;
  if (argc > 3 || made.ncells == 0 ||
      (made.nions != 32 && made.nions != 56 && made.nions != MAXIONS)) {
    fprintf(stderr, "usage: %s [CELLS [32|56|178]]\n", argv[0]);
    exit(2);
  }
  made.ions = (struct ion *)allocate_or_exit(made.nions, sizeof(struct ion));
  made.cells = (struct plasma *)allocate_or_exit(made.ncells, sizeof(struct plasma));
  made.fractions = (double *)allocate_or_exit(made.ncells, made.nions * sizeof(double));
  list_ions(made.ions, made.nions);
  for (size_t k = 0; k < made.ncells; k++)
    made.cells[k] = first_guess(k, made.ncells);
  return made;
}

static inline void free_gas(struct gas *gas) {
  free(gas->ions);
  free(gas->cells);
  free(gas->fractions);
}

/* NaN if the gas lacks the element. */
static inline double mean_charge(const struct gas *gas, const double *fraction, int z) {
  double mean = NAN;
  for (size_t i = 0; i < gas->nions; i++)
    if (gas->ions[i].z == z)
      mean = gas->ions[i].charge == 0 ? 0.0 : mean + gas->ions[i].charge * fraction[i];
  return mean;
}

static inline void print_gas(const struct gas *gas) {
  printf("cell      flux     ne/nh       H I  charge of O  charge of Fe\n");
  for (size_t k = 0; k < gas->ncells; k++) {
    const struct plasma *cell = &gas->cells[k];
    const double *fraction = &gas->fractions[k * gas->nions];
    printf("%4zu %9.2e %9.6f %9.3e %12.5f %13.5f\n", k, cell->flux, cell->ne / cell->nh,
           fraction[0], mean_charge(gas, fraction, 8), mean_charge(gas, fraction, 26));
  }
}

#endif
