// Operators whose rows are split over ranks, for libgraft_mpi and the program.
#pragma once

#include "api/sparse/placed_operator.hpp"

namespace graft {

// As graft_operator_from_local_rows. The operator should have the ranks' connection to itself.
template <class T>
graft_operator distribute(const Ranks &ranks, size_t rows, const int *starts,
                          const std::int64_t *columns, const T *values,
                          const graft_product_options *options);

// The ranks of the operator, which must be distributed, call user together.
void with_graph(const graft_operator &a, const GraphUser &user);

// Rank 0 reads the file for all.
void load_schedule(const graft_operator &a, const char *path);

} // namespace graft
