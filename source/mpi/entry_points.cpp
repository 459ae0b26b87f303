#include <graft/mpi.hpp>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "mpi/mpi_communicator.hpp"

#include <graft/operator.hpp>

using namespace graft;

namespace {

template <class T>
graft_status from_local_rows(MPI_Comm communicator, size_t rows, const int *starts,
                             const int64_t *columns, const T *values,
                             const graft_product_options *options, graft_operator **a) {
  return guard([&] {
    if (a != nullptr)
      *a = nullptr;
    const Ranks ranks = ranks_of(communicator);
    ranks.together([&] { require("a", a); });
    *a = operator_from_local_rows(ranks, rows, starts, columns, values, options).release();
  });
}

} // namespace

Ranks graft::ranks_of(MPI_Comm communicator) {
  return communicator == MPI_COMM_NULL ? Ranks() : Ranks(connect(communicator));
}

graft_status graft_sampler_options_set_communicator(graft_sampler_options *options,
                                                    MPI_Comm communicator) {
  return guard([&] { ranks_of(communicator).attach_to(options); });
}

graft_status graft_uq_options_set_communicator(graft_uq_options *options, MPI_Comm communicator) {
  return guard([&] { ranks_of(communicator).attach_to(options); });
}

graft_status graft_sparse_options_set_communicator(graft_sparse_options *options,
                                                   MPI_Comm communicator) {
  return guard([&] { ranks_of(communicator).attach_to(options); });
}

graft_status graft_operator_from_local_rows(MPI_Comm communicator, size_t rows, const int *starts,
                                            const int64_t *columns, const double *values,
                                            const graft_product_options *options,
                                            graft_operator **a) {
  return from_local_rows(communicator, rows, starts, columns, values, options, a);
}

graft_status graft_operator_from_local_rows_float(MPI_Comm communicator, size_t rows,
                                                  const int *starts, const int64_t *columns,
                                                  const float *values,
                                                  const graft_product_options *options,
                                                  graft_operator **a) {
  return from_local_rows(communicator, rows, starts, columns, values, options, a);
}

graft_status graft_operator_load_schedule(graft_operator *a, const char *path) {
  return guard([&] { load_schedule(require("a", a), path); });
}

graft_status graft_operator_tune(graft_operator *a, size_t iterations, const char *path) {
  return guard([&] { tune_schedule(require("a", a), iterations, path); });
}
