#pragma once

#include "core/communicator.hpp"

#include <mpi.h>

namespace graft {

// On a duplicate of the original. All its ranks call this together.
std::shared_ptr<const Communicator> connect(MPI_Comm original);

} // namespace graft
