// Whether a vector that A all but annuls shows A to be singular, or only ill-conditioned.
#pragma once

#include "sparse/direct/scaling.hpp"

namespace graft::sparse {

// Whether changing each entry of A by that many roundings would give it a null vector near z
// (Oettli and Prager). No scaling of a regular matrix can fake this.
bool is_null_vector(CsrView<double> a, const Equilibration &scales, const std::vector<double> &z,
                    double roundings);

// Whether z is held by couplings that rounding all but loses. Its share of x then matters.
bool is_weakly_held(CsrView<double> a, const std::vector<double> &z);

// Whether the rows of some connected part all add up to zero, as under Neumann conditions.
bool has_floating_part(CsrView<double> a);

} // namespace graft::sparse
