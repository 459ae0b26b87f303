/* A sparse system in one call, and through a solver that reports its attempts and takes new values.
 */
#include <graft/sparse_solver.h>

#include <stdio.h>

static void print_attempt(const graft_sparse_attempt *attempt, void *stream) {
  fprintf(stream, "%s\n", attempt->text);
}

static int solve_with_options(gsl_spmatrix *a, const gsl_vector *b, gsl_vector *x) {
  graft_sparse_options *options = NULL;
  graft_sparse_solver *solver = NULL;
  int failed =
      graft_sparse_options_alloc(&options) || graft_sparse_options_set_method(options, "gmres") ||
      graft_sparse_options_set_report(options, print_attempt, stdout) ||
      graft_sparse_solver_alloc(&solver, a, options) || graft_sparse_solver_solve(solver, b, x);
  gsl_spmatrix_scale(a, 2);
  failed = failed || graft_sparse_solver_set_values(solver, a->data) ||
           graft_sparse_solver_solve(solver, b, x);
  printf("then x = %g, %g\n", gsl_vector_get(x, 0), gsl_vector_get(x, 1));
  graft_sparse_solver_free(solver);
  graft_sparse_options_free(options);
  return failed;
}

int main(void) {
  gsl_spmatrix *a = gsl_spmatrix_alloc(2, 2);
  gsl_vector *b = gsl_vector_alloc(2), *x = gsl_vector_calloc(2);
  gsl_spmatrix_set(a, 0, 0, 4);
  gsl_spmatrix_set(a, 0, 1, 1);
  gsl_spmatrix_set(a, 1, 1, 3);
  gsl_vector_set_all(b, 6);

  if (graft_solve_sparse(a, b, x) != GRAFT_SUCCESS)
    fprintf(stderr, "%s\n", graft_last_error());
  printf("x = %g, %g\n", gsl_vector_get(x, 0), gsl_vector_get(x, 1));

  const int failed = solve_with_options(a, b, x);
  gsl_vector_free(x);
  gsl_vector_free(b);
  gsl_spmatrix_free(a);
  return failed;
}
