#include <graft/mpi.hpp>

#include "api/sampler/handles.hpp"
#include "api/sparse/distributed.hpp"
#include "api/uq/handles.hpp"
#include "core/links.hpp"
#include "core/output_file.hpp"
#include "mpi/mpi_communicator.hpp"
#include "tune/graph/schedule_kind.hpp"

using namespace graft;

namespace {

template <class Options>
graft_status set_communicator(Options *options, MPI_Comm communicator) {
  return guard([&] {
    if (communicator == MPI_COMM_NULL) {
      require("options", options).ranks = std::make_shared<SingleProcess>();
      return;
    }
    const auto ranks = connect(communicator);
    ranks->together([&] { require("options", options); });
    options->ranks = ranks;
  });
}

template <class T>
graft_status from_local_rows(MPI_Comm communicator, size_t rows, const int *starts,
                             const int64_t *columns, const T *values,
                             const graft_product_options *options, graft_operator **a) {
  return guard([&] {
    if (a != nullptr)
      *a = nullptr;
    const Ranks ranks = ranks_of(communicator);
    hand_over_together(ranks, "a", a,
                       [&] { return distribute(ranks, rows, starts, columns, values, options); });
  });
}

// So that a long search does not end with nowhere to go.
void require_writable(const char *path) {
  require_no_other_file_at(path);
  const OutputFile trial(follow_links(path));
}

} // namespace

Ranks graft::ranks_of(MPI_Comm communicator) {
  return communicator == MPI_COMM_NULL ? Ranks() : Ranks(connect(communicator));
}

graft_status graft_sampler_options_set_communicator(graft_sampler_options *options,
                                                    MPI_Comm communicator) {
  return set_communicator(options, communicator);
}

graft_status graft_uq_options_set_communicator(graft_uq_options *options, MPI_Comm communicator) {
  return set_communicator(options, communicator);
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
  return guard([&] {
    with_graph(require("a", a), [&](const ProductGraph &product) {
      const bool is_writer = path != nullptr && product.ranks.rank() == 0;
      if (is_writer)
        require_writable(path);
      tune::Search search = product.make_search();
      search.set_iterations(iterations).run();
      product.runner.use(search.best());
      if (is_writer)
        search.best().write(path);
    });
  });
}
