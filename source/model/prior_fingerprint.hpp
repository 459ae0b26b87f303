// A few numbers for each parameter, by which two priors can be told apart. Results store them.
#pragma once

#include "model/inversion.hpp"

namespace graft {

// The ends of the support, and then the quantiles at 1e-6, 0.1, 0.5, 0.9 and 1 - 1e-6. A prior that
// a model supplies has zeros for those. A multivariate normal has r, c - s, c, c + s and 0, where
// with the precision P, s_i = P_ii^-1/2, c_i = (P mean)_i / P_ii and r_i = (P s)_i / P_ii.
constexpr size_t fingerprint_width = 7;

// parameters x fingerprint_width
std::vector<double> fingerprint_of_prior(const Inversion &inversion);

// Of two rows, with room for another device's rounding.
bool is_same_prior(const double *a, const double *b);

} // namespace graft
