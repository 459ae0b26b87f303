// Powers of 2 that bring a system away from underflow and overflow. They change no digit.
#pragma once

#include "dense/system.hpp"

#include <vector>

namespace graft {

// For each row, given the sum of its magnitudes. Empty if no row needs one.
std::vector<int> row_exponents(const std::vector<double> &row_sizes);
// Those of D, so that the diagonal of D A D is near 1. Empty if no entry of the diagonal needs one.
std::vector<int> symmetric_exponents(const std::vector<double> &diagonal);

// For each column of b, which must also take the rows' exponents. row_sizes are those of the scaled
// matrix. Empty if b can stay as it is.
std::vector<int> side_exponents(ConstMatrix b, const std::vector<double> &row_sizes,
                                const std::vector<int> &rows);

} // namespace graft
