// A few numbers for each parameter, by which two priors can be told apart. Results store them.
#pragma once

#include "model/inversion.hpp"

namespace graft {

// Two ends of the support, five quantiles and two log densities, with zeros for what a prior lacks:
//
//   a distribution         its quantiles at 1e-6, 0.1, 0.5, 0.9 and 1 - 1e-6
//   a prior from a model   the same of 1024 draws from fixed random numbers, given the points'
//   other
//                          parameters, unless it has random numbers of its own
//   a multivariate normal  the log density of the whole block at each point
constexpr size_t fingerprint_width = 9, fingerprint_points = 2;

// parameters x fingerprint_width. Each row of points holds all parameters, and NaN for those that
// are unknown. Without points, only the distributions are described.
std::vector<double> fingerprint_of_prior(const Inversion &inversion, ConstMatrix points = {});

// Of two rows, with room for another device's rounding.
bool is_same_prior(const double *a, const double *b);

} // namespace graft
