// The operators of <graft/operator.h> over a graft::Ranks, and the graph of their product.
// <graft/mpi.h> has the rules for their use. All ranks call each function together, except
// describe_gpu, and if it throws on one it throws on all.
#pragma once

#include <graft/operator.h>
#include <graft/schedule.hpp>

namespace graft {

struct FreeOperator {
  void operator()(graft_operator *a) const { graft_operator_free(a); }
};
using OperatorHandle = std::unique_ptr<graft_operator, FreeOperator>;

// As graft_operator_from_local_rows and its _float twin. The operator should have the connection of
// ranks to itself.
OperatorHandle operator_from_local_rows(const Ranks &ranks, std::size_t rows, const int *starts,
                                        const std::int64_t *columns, const double *values,
                                        const graft_product_options *options = nullptr);
OperatorHandle operator_from_local_rows(const Ranks &ranks, std::size_t rows, const int *starts,
                                        const std::int64_t *columns, const float *values,
                                        const graft_product_options *options = nullptr);

// Likewise for a square matrix of n rows that rank 0 holds, in arrays as graft_operator_from_csr
// takes them. The other ranks' arrays, n and block size are ignored. Each rank gets a run of whole
// blocks with about as many entries as the others', and graft_operator_rows tells how long it is.
OperatorHandle operator_from_root(const Ranks &ranks, std::size_t n, const std::int64_t *starts,
                                  const int *indices, const double *values,
                                  const graft_product_options *options = nullptr);

// For people, the GPU that holds a, or this rank's rows of it. It is empty on the CPU.
std::string describe_gpu(const graft_operator &a);

// The kernels and messages of a distributed operator's product.
struct ProductGraph {
  const Ranks &ranks;
  const tune::Graph &graph;
  tune::Runner &runner;                      // whose schedule the operator follows
  std::function<tune::Search()> make_search; // over vectors of its own
};

// Calls user while the GPU of a is current. The graph and its searches must not outlive the call.
// Throws if a is not distributed.
using GraphUser = std::function<void(const ProductGraph &)>;
void with_graph(const graft_operator &a, const GraphUser &user);

// As graft_operator_load_schedule and graft_operator_tune.
void load_schedule(const graft_operator &a, const char *path);
void tune_schedule(const graft_operator &a, std::size_t iterations, const char *path = nullptr);

} // namespace graft
