#include "uq/design.hpp"

namespace graft::uq {

// Dimension 0 picks a term, whose square is a product of densities.
Locate induced_draws(const Basis &basis, size_t count, std::uint64_t seed, UnitPoints::Use use) {
  return [&basis, unit = UnitPoints::even(seed, use, 1 + basis.inputs.size(), count),
          legendre = InducedDistributions(StandardVariable::uniform, basis.degree),
          hermite = InducedDistributions(StandardVariable::normal, basis.degree)](size_t point,
                                                                                  double *xi) {
    const RandomInputs &inputs = basis.inputs;
    for (size_t k = 0; k < inputs.size(); ++k)
      xi[k] = standard_quantile(inputs[k].variable(), unit(point, 1 + k));
    const double term = unit(point, 0) * static_cast<double>(basis.terms.size());
    for (const auto [k, degree] : basis.terms[static_cast<size_t>(term)])
      xi[k] = (inputs[k].variable() == StandardVariable::uniform ? legendre : hermite)
                  .quantile(degree, unit(point, 1 + k));
  };
}

} // namespace graft::uq
