/* Uses every legacy wrapper but the one that own.c defines, and then that one. */
#include <graft/dense.h>
#include <graft/legacy.h>

#include "own.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CHAINS = 4 };

static int failures;
static gsl_rng *generator;

static int is_near(double value, double expected) { return fabs(value - expected) < 1e-6; }

static int solves(void) {
  double a[] = {1, 2, 3, 4}, b[] = {5, 11}, x[2];
  return solve_matrix(a, b, 2, x, 0) == 0 && is_near(x[0], 1) && is_near(x[1], 2);
}

static int inverts(void) {
  double a[] = {1, 2, 3, 4}, inverse[4];
  return invert_matrix(a, inverse, 2) == 0 && is_near(inverse[1], 1) && is_near(inverse[2], 1.5);
}

static int solves_with_the_new_name(void) {
  double a = 2, b = 6, x = 0;
  const gsl_matrix_view matrix = gsl_matrix_view_array(&a, 1, 1);
  const gsl_vector_view side = gsl_vector_view_array(&b, 1);
  gsl_vector_view solution = gsl_vector_view_array(&x, 1);
  return graft_solve(&matrix.matrix, &side.vector, &solution.vector) == 0 && is_near(x, 3);
}

/* The draws are so narrow that they equal the mean. */
static int draws(double mean) {
  double sd = 1e-9, x[CHAINS] = {1, 1, 1, 1};
  const gsl_vector_view centre = gsl_vector_view_array(&mean, 1);
  const gsl_matrix_view chol = gsl_matrix_view_array(&sd, 1, 1);
  gsl_matrix_view result = gsl_matrix_view_array(x, 1, CHAINS);
  const int code = mean != 0 ? rmvnorm_chol(generator, &centre.vector, &chol.matrix, &result.matrix)
                             : rmvnorm_chol_mzero(generator, &chol.matrix, &result.matrix);
  return code == 0 && is_near(x[CHAINS - 1], mean);
}

static int flat_posterior(const gsl_matrix *y, double beta, gsl_matrix *py, void *data) {
  (void)y, (void)beta, (void)data;
  gsl_matrix_set_zero(py);
  return 0;
}

static int walks(void) {
  double sd = 1, x[CHAINS] = {0}, px[3 * CHAINS] = {0};
  const gsl_matrix_view chol = gsl_matrix_view_array(&sd, 1, 1);
  gsl_matrix_view chains = gsl_matrix_view_array(x, 1, CHAINS);
  gsl_matrix_view densities = gsl_matrix_view_array(px, 3, CHAINS);
  size_t accepted = 0, rejected = 0;
  return metropolis_step(generator, &chol.matrix, 1, 5, flat_posterior, NULL, &chains.matrix,
                         &densities.matrix, &accepted, &rejected) == 0 &&
         accepted == (size_t)5 * CHAINS;
}

static int is_own(const char *name) { return strcmp(name, own_name) == 0; }

static void expect(const char *name, int holds) {
  if (!holds) {
    printf("%s failed: %s\n", name, graft_last_error());
    ++failures;
  }
}

#define EXPECT_UNLESS_OWN(name, condition) expect(#name, is_own(#name) || (condition))

/* Kept in reach of the leak checker, for the program that has its own matrix_free_pinned. */
static gsl_matrix *volatile pinned;

int main(void) {
  generator = gsl_rng_alloc(gsl_rng_mt19937);
  EXPECT_UNLESS_OWN(cusolver_create, cusolver_create() == 0);
  EXPECT_UNLESS_OWN(solve_matrix, solves());
  EXPECT_UNLESS_OWN(invert_matrix, inverts());
  EXPECT_UNLESS_OWN(get_matrix_error_string, strcmp(get_matrix_error_string(0), "success") == 0);
  EXPECT_UNLESS_OWN(rmvnorm_chol, draws(7));
  EXPECT_UNLESS_OWN(rmvnorm_chol_mzero, draws(0));
  EXPECT_UNLESS_OWN(metropolis_step, walks());
  EXPECT_UNLESS_OWN(matrix_alloc_pinned, (pinned = matrix_alloc_pinned(2, 3)) != NULL);
  if (!is_own("matrix_free_pinned"))
    matrix_free_pinned(pinned);
  expect("graft_solve", solves_with_the_new_name());
  EXPECT_UNLESS_OWN(cusolver_destroy, cusolver_destroy() == 0);
  gsl_rng_free(generator);

  printf("Graft called %s %d times\n", own_name, own_calls);
  call_own();
  expect(own_name, own_calls == 1);
  return failures != 0;
}
