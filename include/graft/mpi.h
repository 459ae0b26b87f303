/* One run or one matrix over the ranks of an MPI communicator. Link with -lgraft_mpi too.
 *
 * All ranks call each function here together. Graft talks on a duplicate of the communicator, from
 * the calling thread only, and never starts or ends MPI. MPI_COMM_NULL stands for one process.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_MPI_H
#define GRAFT_MPI_H

#include <graft/krylov.h>
#include <graft/result.h>
#include <graft/sparse_solver.h>
#include <graft/uq.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Has the samplers that are made with options run over the ranks of communicator. MPI_COMM_NULL
 * goes back to one process. Gives GRAFT_INVALID_ARGUMENT if MPI is not running, and for an
 * intercommunicator.
 *
 * With these options all ranks must then call graft_sample, graft_sample_cascade, and
 * graft_sampler_alloc, _alloc_cascade, _iterate, _samples and _local_samples together, with the
 * same model, prior and settings. If one rank fails in such a call, all return its status and
 * message. The other functions are local, and give the same answers everywhere. Samplers that run
 * at once in threads need options of their own. */
graft_status graft_sampler_options_set_communicator(graft_sampler_options *options,
                                                    MPI_Comm communicator);

/* As graft_sampler_options_set_communicator, for graft_uq_run, which all ranks of communicator then
 * call together. Each evaluates a share of the samples and gets the whole result. The models'
 * widths may differ. The other functions of <graft/uq.h> are local. */
graft_status graft_uq_options_set_communicator(graft_uq_options *options, MPI_Comm communicator);

/* As graft_sampler_options_set_communicator, for the solvers of <graft/sparse_solver.h> that are
 * made with options. All ranks of communicator then allocate, set values, solve and free together,
 * and get the same status and message. Rank 0 alone holds the matrix, b and x, and calls the report
 * function; the others may pass NULL for those, and their other options are ignored. It deals runs
 * of rows to all ranks for CG and GMRES, and does the LU by itself. A GPU that fails during a solve
 * gives GRAFT_GPU_FAILURE on its own rank, and may leave the others waiting. Call MPI_Abort then.
 */
graft_status graft_sparse_options_set_communicator(graft_sparse_options *options,
                                                   MPI_Comm communicator);

/* Makes *a, a square sparse matrix, of which each rank of communicator gives only its own rows. The
 * ranks hold consecutive runs of rows in their order, and may have none; the arrays may then be
 * NULL. A rank's row i has values[k] in columns[k], for starts[i] <= k < starts[i + 1]. Columns
 * count from 0 over the whole matrix, and may come in any order and more than once. The arrays are
 * copied. options choose the rank's GPU and block size, and may be NULL.
 *
 *   GRAFT_INVALID_ARGUMENT  MPI is not running, or communicator is an intercommunicator; starts
 *                           does not begin at 0 or ever falls, a column is out of range, or no rank
 *                           has a row; options name several GPUs; or the ranks differ in precision,
 *                           or in whether they use a GPU
 *   GRAFT_NOT_FINITE        an entry is NaN or infinite
 *
 * Vectors are split as the rows are, and a rank without rows may pass NULL for them. All ranks call
 * these together: the functions here, graft_operator_apply, the preconditioners of
 * <graft/operator.h>, graft_krylov_alloc and _solve, and whichever _free is the last to hold a. The
 * others are local. If one rank fails in such a call, all return its status and message, with two
 * exceptions:
 *
 *   - graft_operator_apply talks only to neighbours. A rank whose call is refused sends them NaN.
 *   - A GPU that fails during a solve gives GRAFT_GPU_FAILURE on its own rank, and may leave the
 *     others waiting. Call MPI_Abort then.
 *
 * Multigrid spans the ranks, and takes each rank's own near-null vectors or coordinates. The other
 * preconditioners act on the rank's own rows and columns. There is no transpose, and a callback
 * that wraps a is not distributed. Products are complete on return even with a stream, and the
 * operator serves one thread at a time. */
graft_status graft_operator_from_local_rows(MPI_Comm communicator, size_t rows, const int *starts,
                                            const int64_t *columns, const double *values,
                                            const graft_product_options *options,
                                            graft_operator **a);

/* As graft_operator_from_local_rows with the same communicator, rows, starts, columns and options,
 * but values and *a have single precision. */
graft_status graft_operator_from_local_rows_float(MPI_Comm communicator, size_t rows,
                                                  const int *starts, const int64_t *columns,
                                                  const float *values,
                                                  const graft_product_options *options,
                                                  graft_operator **a);

/* Sets the order of a's kernels and messages from path, a file of `graft tune spmv` or of
 * graft_operator_tune, which rank 0 reads. Gives GRAFT_INVALID_ARGUMENT if a is not distributed, or
 * the file is unreadable, is faulty or was made for another graph, such as the CPU's when a is on a
 * GPU. Then a keeps the schedule that it had. */
graft_status graft_operator_load_schedule(graft_operator *a, const char *path);

/* Times as many schedules as iterations says, such as 400, and gives a the fastest. Rank 0 writes
 * it to path, unless that is NULL. It replaces no file but a schedule.
 *
 *   GRAFT_INVALID_ARGUMENT   a is not distributed, iterations is 0, or path cannot be written or
 *                            holds another kind of file
 *   GRAFT_NOT_FINITE         the trial product is NaN or infinite
 *   GRAFT_NUMERICAL_FAILURE  a schedule gives another product than the default one */
graft_status graft_operator_tune(graft_operator *a, size_t iterations, const char *path);

#ifdef __cplusplus
}
#endif
#endif
