/* A file that has a solve_matrix of its own and includes <graft/legacy.h> for the rest. */
#define solve_matrix unused_solve_matrix
#include <graft/legacy.h>
#undef solve_matrix

#include <stdio.h>

static double solve_matrix(double a, double b) { return b / a; }

int main(void) {
  double a = 4, inverse = 0;
  const int code = invert_matrix(&a, &inverse, 1);
  printf("%g and %g\n", solve_matrix(a, 2), inverse);
  return code;
}
