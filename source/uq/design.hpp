// Draws from the inputs' density times K / terms, where K is the sum of a basis's squares. They
// reach the ends and tails where polynomials and their errors are large. With weights of terms / K,
// least squares is then stable at any degree on few more samples than terms, which it is not on
// draws of the inputs themselves (Cohen and Migliorati's optimal weighting).
#pragma once

#include "uq/basis.hpp"
#include "uq/unit_points.hpp"

namespace graft::uq {

// The basis must outlive the result.
Locate induced_draws(const Basis &basis, size_t count, std::uint64_t seed, UnitPoints::Use use);

// The root of a draw's weight, from the terms' values there.
inline double induced_factor(const double *values, size_t terms) {
  return std::sqrt(static_cast<double>(terms) /
                   std::inner_product(values, values + terms, values, 0.0));
}

} // namespace graft::uq
