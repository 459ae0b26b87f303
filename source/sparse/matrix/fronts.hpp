// A breadth-first search of a matrix's graph, and the order that it gives the unknowns.
#pragma once

#include "sparse/matrix/bsr.hpp"

namespace graft {

// a is square with blocks of 1, here and below.
struct Fronts {
  explicit Fronts(const Bsr<double> &a);

  HostArray<int> order; // the unknowns as they are reached
  // The mean over the unknowns of the size of their front. It is near the size of the separators
  // that a factorisation has to fill, and takes far less time to find than an ordering.
  double width = 0;
};

// Whether consecutive rows read x all over, so that a product on the CPU mostly waits for memory.
bool is_scattered(const Bsr<double> &a);

// Whether many entries would cross ranks, if each of them took an equal run of the rows.
bool is_badly_cut(const Bsr<double> &a, size_t ranks);

// The same matrix, with the unknowns in the order of the fronts.
struct Renumbered {
  Renumbered(const Bsr<double> &a, int threads);

  // From a matrix with the first one's pattern.
  void take_values(const Bsr<double> &a, int threads) const;

  HostArray<int> order;
  std::shared_ptr<Bsr<double>> matrix;
  HostArray<int> sources; // of each entry, counted along its old row
};

} // namespace graft
