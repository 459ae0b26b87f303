// Deals the rows of the root's matrix to all ranks.
#pragma once

#include "core/communicator.hpp"
#include "sparse/matrix/csr.hpp"

namespace graft {

// A run of rows, whose columns count over the whole matrix.
struct LocalRows {
  std::vector<int> starts;
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

// The ranks get consecutive runs of whole blocks, with about equal work. All call this inside
// together(), and the root's arguments count.
LocalRows deal_rows(const Communicator &ranks, const CsrView<double> &a, size_t block_size);

} // namespace graft
