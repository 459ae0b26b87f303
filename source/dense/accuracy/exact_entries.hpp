// Systems whose entries were never rounded, so that even an extreme condition number leaves their
// solution well defined. All arrays lie on the host, and solutions are one to a row.
#pragma once

#include "dense/system.hpp"

#include <optional>
#include <vector>

namespace graft {

// Whether each x meets every equation to the last bit, and with terms that do not cancel.
bool are_met_exactly(ConstMatrix a, ConstMatrix b, ConstMatrix solutions);

// Whether no entry uses its last ten bits, as with integers, or rates like 3 / 32.
bool has_short_entries(ConstMatrix a);

// LU and refinement in quadruple precision, for a regular matrix with a condition number of up to
// about 1e32. Gives nothing past that, or if it would take more than about a second.
std::optional<std::vector<double>> solve_in_quadruple(ConstMatrix a, ConstMatrix b);
// log |det A| from the same factors, within the same time.
std::optional<double> log_determinant_in_quadruple(ConstMatrix a);

} // namespace graft
