// A polynomial chaos expansion: the surrogate, and the statistics that follow from it.
#pragma once

#include "uq/basis.hpp"

namespace graft::uq {

struct Expansion {
  Basis basis;
  OwnedMatrix coefficients; // terms x outputs

  // In StatisticRows, with the indices.
  OwnedMatrix statistics() const;
  // values, which is points x outputs, becomes the surrogate + beta values.
  void evaluate(const Locate &locate, double beta, Matrix values) const;
  // As empirical_quantiles, for the outputs from first_output, at draws of the inputs.
  void quantiles(size_t first_output, size_t samples, std::uint64_t seed,
                 const std::vector<double> &probabilities, Matrix quantiles) const;
};

} // namespace graft::uq
