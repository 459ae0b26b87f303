// A matrix that the root has read, as an operator over the ranks of the job.
#pragma once

#include "cli/launcher.hpp"
#include "io/handle.hpp"
#include "sparse/matrix/csr.hpp"

namespace graft::cli {

struct DealtMatrix {
  io::Handle<graft_operator> a;
  std::vector<size_t> rows; // of each rank
};

// All ranks call this, and the root's arguments count. A block size of 0 is found from the matrix.
DealtMatrix deal_rows(const Job &job, const Csr<double> &matrix, int block_size);

io::Handle<graft_product_options> options_with(int block_size);

} // namespace graft::cli
