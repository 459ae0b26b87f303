// The other libraries' solvers.
#pragma once

#include "entry.hpp"

namespace bench {

struct Peer {
  std::string name;
  // Gives the best of the peer's ways. It may give up if it takes more seconds than limit,
  // which is NaN until some peer is right.
  Entry (*enter)(const System &system, double limit);
};

// These print the library's version, or say that it is missing and give no peers.
std::vector<Peer> suitesparse_peers();
std::vector<Peer> hypre_peers();

// find_solution with UMFPACK's factors. Without SuiteSparse it does nothing.
void find_solution_directly(System &system);

} // namespace bench
