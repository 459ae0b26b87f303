/* Poisson's equation on a square, of which each rank builds only its own rows.
 *
 *   mpirun -n 4 poisson [SCHEDULE]
 *
 * If the file SCHEDULE exists the product follows it. Otherwise it is tuned and written. */
#include <graft/mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 200, unknowns = side * side };

/* The five-point stencil is exact for it. */
static double solution(int64_t point) {
  const int64_t i = point % side + 1, j = point / side + 1;
  const double x = (double)i / (side + 1), y = (double)j / (side + 1);
  return 16 * x * (1 - x) * y * (1 - y);
}

static graft_status build(int64_t first, size_t rows, gsl_vector *b, graft_operator **a) {
  static int starts[unknowns + 1];
  static int64_t columns[5 * unknowns];
  static double values[5 * unknowns];
  int k = 0;
  for (size_t i = 0; i < rows; ++i) {
    const int64_t point = first + (int64_t)i, x = point % side;
    const int64_t around[] = {point, point - side, point + side, x > 0 ? point - 1 : -1,
                              x + 1 < side ? point + 1 : -1};
    for (int n = 0; n < 5; ++n)
      if (around[n] >= 0 && around[n] < unknowns) {
        columns[k] = around[n];
        values[k] = n == 0 ? 4 : -1;
        *gsl_vector_ptr(b, i) += values[k++] * solution(around[n]);
      }
    starts[i + 1] = k;
  }
  return graft_operator_from_local_rows(MPI_COMM_WORLD, rows, starts, columns, values, NULL, a);
}

static graft_status follow(graft_operator *a, const char *schedule) {
  FILE *file = fopen(schedule, "r");
  int exists = file != NULL && fclose(file) == 0;
  MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return exists ? graft_operator_load_schedule(a, schedule) : graft_operator_tune(a, 400, schedule);
}

int main(int argc, char **argv) {
  int rank = 0, ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int64_t first = (int64_t)unknowns * rank / ranks;
  const size_t rows = (size_t)((int64_t)unknowns * (rank + 1) / ranks - first);
  gsl_vector *b = gsl_vector_calloc(rows), *u = gsl_vector_calloc(rows);

  graft_operator *a = NULL, *ilu = NULL;
  graft_krylov *cg = NULL;
  const int failed = build(first, rows, b, &a) || (argc > 1 && follow(a, argv[1])) ||
                     graft_operator_ilu0(a, &ilu) || graft_krylov_alloc(&cg, GRAFT_CG, a, ilu) ||
                     graft_krylov_solve(cg, b, u);

  double error = 0;
  for (size_t i = 0; i < rows; ++i)
    error = fmax(error, fabs(gsl_vector_get(u, i) - solution(first + (int64_t)i)));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0 && failed)
    fprintf(stderr, "poisson: %s\n", graft_last_error());
  else if (rank == 0)
    printf("%d ranks, %zu iterations, largest error %.6f\n", ranks, graft_krylov_iterations(cg),
           error);

  graft_krylov_free(cg);
  graft_operator_free(ilu);
  graft_operator_free(a);
  gsl_vector_free(b);
  gsl_vector_free(u);
  MPI_Finalize();
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
