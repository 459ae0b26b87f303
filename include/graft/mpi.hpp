// The C++ interfaces over the ranks of an MPI communicator. Link with -lgraft_mpi too.
#pragma once

#include <graft/mpi.h>
#include <graft/ranks.hpp>

namespace graft {

// All ranks call this together. Graft talks on a duplicate, and never starts or ends MPI.
Ranks ranks_of(MPI_Comm communicator);

} // namespace graft
