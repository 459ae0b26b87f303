/* An old code that is built with -ffast-math, and so runs with subnormal numbers flushed. */
#include <graft/legacy.h>

#include <stdio.h>

int main(void) {
  double a[] = {2, 0, 1, 1}, b[] = {0x1p-1030, 1}, x[2];
  const int code = solve_matrix(a, b, 2, x, 0);
  printf("code %d, x = %a\n", code, x[0]);
  return 0;
}
