/* An old code with floating-point traps on. The product overflows in each of BLAS's threads. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <gsl/gsl_blas.h>

#include <fenv.h>
#include <stdio.h>

int main(void) {
  gsl_matrix *a = gsl_matrix_alloc(600, 600), *c = gsl_matrix_alloc(600, 600);
  gsl_matrix_set_all(a, 1e300);
  feenableexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, a, a, 0, c);
  printf("the corner is %g\n", gsl_matrix_get(c, 599, 599));
  gsl_matrix_free(a);
  gsl_matrix_free(c);
  return 0;
}
