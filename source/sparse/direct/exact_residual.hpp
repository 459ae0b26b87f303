// Residuals in twice the working precision, and the norms that judge them.
#pragma once

#include "sparse/matrix/csr.hpp"

namespace graft::sparse {

// r = b - A x, rounded once. A null b is zero.
void exact_residual(CsrView<double> a, const double *b, const double *x, double *r);

// |A| |x|, or the sums of the rows of |A| if x is null.
std::vector<double> absolute_product(CsrView<double> a, const double *x);

// Both are infinite if an entry is not finite.
double largest_magnitude(const std::vector<double> &x);
double euclidean_length(const std::vector<double> &x);

} // namespace graft::sparse
