// The size of a solution's residual, whichever method gave it.
#pragma once

#include "sparse/matrix/csr.hpp"

#include <graft/view.hpp>

#include <algorithm>

namespace graft::sparse {

struct Residuals {
  double plain; // |b - A x| / |b|
  // The same with each row divided by its largest entry, less what rounding explains. A few huge
  // rows, such as boundary values held by a penalty, would otherwise hide all the others.
  double by_rows;

  // The tolerance is for the first. The second gets some room, so that it seldom costs a second
  // round.
  double worse() const { return std::max(plain, by_rows / 100); }
  bool meet(double tolerance) const { return worse() <= tolerance; }
};

struct Residual {
  Residuals sizes;
  std::vector<double> above_rounding; // b - A x, with zero in the rows that cannot do better
};

// Of one column of b and x.
Residual measure_residual(const Csr<double> &a, ConstMatrix b, ConstMatrix x, std::size_t column);

} // namespace graft::sparse
