// The other libraries' solvers.
#pragma once

#include "entry.hpp"

namespace bench {

struct Peer {
  std::string name;
  // Gives the best of the peer's ways. It may decline if it would surely take longer than limit.
  Entry (*enter)(const System &system, double limit);
};

// These print the library's version, or say that it is missing and give no peers.
std::vector<Peer> suitesparse_peers();
std::vector<Peer> hypre_peers();

// find_solution with UMFPACK's factors. Without SuiteSparse it does nothing.
void find_solution_directly(System &system);

} // namespace bench
