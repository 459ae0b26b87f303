/* A program that knows only GSL. */
#include <gsl/gsl_linalg.h>
#include <stdio.h>

int main(void) {
  double values[] = {1, 2, 3, 4};
  gsl_matrix_view a = gsl_matrix_view_array(values, 2, 2);
  gsl_permutation *order = gsl_permutation_alloc(2);
  int sign = 0;
  gsl_linalg_LU_decomp(&a.matrix, order, &sign);
  printf("determinant %g\n", gsl_linalg_LU_det(&a.matrix, sign));
  gsl_permutation_free(order);
  return 0;
}
