/* Steady heat in a square plate with cold edges: -laplace(u) = 1, by CG with ILU(0). */
#include <graft/krylov.h>

#include <stdio.h>

enum { SIDE = 99, POINTS = SIDE * SIDE };

static gsl_spmatrix *laplacian(void) {
  gsl_spmatrix *a = gsl_spmatrix_alloc(POINTS, POINTS);
  for (size_t k = 0; k < POINTS; ++k) {
    gsl_spmatrix_set(a, k, k, 4);
    for (size_t step = 1; step <= SIDE; step *= SIDE)
      if (k / step % SIDE > 0) {
        gsl_spmatrix_set(a, k, k - step, -1);
        gsl_spmatrix_set(a, k - step, k, -1);
      }
  }
  return a;
}

int main(void) {
  gsl_spmatrix *matrix = laplacian();
  gsl_vector *b = gsl_vector_alloc(POINTS), *u = gsl_vector_calloc(POINTS);
  gsl_vector_set_all(b, 1.0 / ((SIDE + 1) * (SIDE + 1)));

  graft_operator *a = NULL, *ilu = NULL;
  graft_krylov *cg = NULL;
  const int failed = graft_operator_from_spmatrix(matrix, NULL, &a) ||
                     graft_operator_ilu0(a, &ilu) || graft_krylov_alloc(&cg, GRAFT_CG, a, ilu) ||
                     graft_krylov_solve(cg, b, u);
  if (failed)
    fprintf(stderr, "%s\n", graft_last_error());
  else
    printf("%zu iterations, residual %.0e, centre %.4f\n", graft_krylov_iterations(cg),
           graft_krylov_residual(cg), gsl_vector_get(u, POINTS / 2));

  graft_krylov_free(cg);
  graft_operator_free(ilu);
  graft_operator_free(a);
  gsl_vector_free(u);
  gsl_vector_free(b);
  gsl_spmatrix_free(matrix);
  return failed;
}
