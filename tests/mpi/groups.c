/* Under mpirun: the even and the odd ranks each sample a Gaussian of their own, while messages of
 * the program's are in flight on the same communicator. With a problem file and an output, all
 * ranks are stopped in it by the last, and resume it. All ranks also share a chaos expansion,
 * a product and a sparse solve. */
#include <graft/mpi.h>
#include <graft/problem.h>

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>

enum { samples = 2001 };

static void expect(graft_status status, graft_status wanted) {
  if (status == wanted)
    return;
  fprintf(stderr, "status %d: %s\n", status, graft_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(graft_status status) { expect(status, GRAFT_SUCCESS); }

static double bell(const gsl_vector *x, void *centre) {
  return log(gsl_ran_gaussian_pdf(gsl_vector_get(x, 0) - *(double *)centre, 0.5));
}

static void sample_in_group(MPI_Comm group, double centre, graft_sampler_options *options) {
  graft_model *model = NULL;
  graft_prior *prior = NULL;
  graft_sampler *sampler = NULL;
  double x[samples];
  gsl_matrix_view all = gsl_matrix_view_array(x, samples, 1);
  double log_evidence = 0;
  int rank = 0;
  int size = 0;
  int note = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);

  check(graft_sampler_options_set_communicator(options, group));
  MPI_Irecv(&note, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, group, &request);
  check(graft_model_alloc_function(&model, bell, &centre, 1));
  check(graft_prior_alloc(&prior));
  check(graft_prior_add_uniform(prior, 1, -5, 5));
  check(graft_sampler_alloc(&sampler, model, prior, options));
  while (!graft_sampler_done(sampler))
    check(graft_sampler_iterate(sampler));
  check(graft_sampler_test(sampler));
  check(graft_sampler_samples(sampler, &all.matrix, NULL));
  check(graft_sampler_log_evidence(sampler, &log_evidence));
  MPI_Send(&size, 1, MPI_INT, (rank + 1) % size, 0, group);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  if (rank == 0)
    printf("%d ranks, %zu samples here: mean %.1f, sd %.1f, log evidence %.0f\n", note,
           graft_sampler_local_size(sampler), gsl_stats_mean(x, 1, samples),
           gsl_stats_sd(x, 1, samples), log_evidence);
  graft_sampler_free(sampler);
  graft_prior_free(prior);
  graft_model_free(model);
}

static int cube(const double *x, double *y, double *gradient, void *runs) {
  (void)gradient;
  *y = pow(*x, 3);
  ++*(int *)runs;
  return 0;
}

static void expand_cube(int rank) {
  graft_uq_inputs *inputs = NULL;
  graft_uq_model *model = NULL;
  graft_uq_options *options = NULL;
  graft_uq_result *result = NULL;
  int runs = 0;
  check(graft_uq_inputs_alloc(&inputs));
  check(graft_uq_inputs_add_normal(inputs, 1, 0, 1));
  check(graft_uq_model_alloc_function(&model, cube, &runs, 1, 1));
  check(graft_uq_options_alloc(&options));
  check(graft_uq_options_set_communicator(options, MPI_COMM_WORLD));
  check(graft_uq_run(model, inputs, options, &result));
  if (rank == 1)
    printf("%d of %zu runs here: variance %.9f\n", runs, graft_uq_evaluations(result),
           graft_uq_variance(result, 0));
  graft_uq_result_free(result);
  graft_uq_options_free(options);
  graft_uq_model_free(model);
  graft_uq_inputs_free(inputs);
}

/* Each rank has one row, which takes half of the next rank's entry. */
static void shift_in_single_precision(int rank, int size) {
  const int starts[] = {0, 1};
  const int64_t next = (rank + 1) % size;
  const float half = 0.5F;
  float x = (float)rank + 1;
  float y = 0;
  gsl_vector_float_view x_view = gsl_vector_float_view_array(&x, 1);
  gsl_vector_float_view y_view = gsl_vector_float_view_array(&y, 1);
  graft_operator *a = NULL;
  check(graft_operator_from_local_rows_float(MPI_COMM_WORLD, 1, starts, &next, &half, NULL, &a));
  check(graft_operator_apply_float(CblasNoTrans, 1, a, &x_view.vector, 0, &y_view.vector));
  if (rank == 1)
    printf("half of the next entry is %g\n", y);
  graft_operator_free(a);
}

/* Only the root has the system. */
static void solve_sparse(int rank) {
  const int starts[] = {0, 2, 4, 5}, indices[] = {0, 2, 0, 1, 2};
  const double values[] = {2, 1, 1, 3, 4};
  double x[] = {5, 7, 12};
  gsl_vector_view view = gsl_vector_view_array(x, 3);
  gsl_vector *side = rank == 0 ? &view.vector : NULL;
  graft_sparse_options *options = NULL;
  graft_sparse_solver *solver = NULL;
  check(graft_sparse_options_alloc(&options));
  check(graft_sparse_options_set_method(options, "gmres"));
  check(graft_sparse_options_set_communicator(options, MPI_COMM_WORLD));
  check(rank == 0 ? graft_sparse_solver_alloc_csr(&solver, 3, starts, indices, values, options)
                  : graft_sparse_solver_alloc(&solver, NULL, options));
  graft_sparse_options_free(options);
  check(graft_sparse_solver_solve(solver, side, side));
  if (rank == 0)
    printf("x = %g, %g, %g\n", x[0], x[1], x[2]);
  graft_sparse_solver_free(solver);
}

static void stop_and_resume(const char *path, const char *output, int is_last) {
  graft_problem *problem = NULL;
  check(graft_problem_read(path, NULL, &problem));
  check(graft_sampler_options_set_communicator(graft_problem_options(problem), MPI_COMM_WORLD));
  if (is_last)
    graft_problem_stop(problem);
  expect(graft_problem_sample(problem, output), GRAFT_INCOMPLETE);
  expect(graft_problem_sample(problem, output), GRAFT_INVALID_ARGUMENT);
  check(graft_problem_resume(problem, output));
  graft_problem_free(problem);
}

int main(int argc, char **argv) {
  graft_sampler_options *options = NULL;
  MPI_Comm group = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
  check(graft_sampler_options_alloc(&options));
  check(graft_sampler_options_set_samples(options, samples));
  expect(graft_sampler_options_set_communicator(options, MPI_COMM_WORLD), GRAFT_INVALID_ARGUMENT);

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
  sample_in_group(group, 1 + rank % 2, options);
  MPI_Comm_free(&group);
  expand_cube(rank);
  shift_in_single_precision(rank, size);
  solve_sparse(rank);
  if (argc == 3)
    stop_and_resume(argv[1], argv[2], rank + 1 == size);
  MPI_Finalize();
  graft_sampler_options_free(options);
  return 0;
}
