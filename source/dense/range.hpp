// Powers of 2 that bring a system away from underflow and overflow. They change no digit.
#pragma once

#include "dense/system.hpp"

#include <vector>

namespace graft {

// For each row, given the sum of its magnitudes. Empty if no row needs one.
std::vector<int> row_exponents(const std::vector<double> &row_sizes);
// One even exponent for all rows, which keeps a matrix symmetric.
std::vector<int> common_exponents(const std::vector<double> &row_sizes);

// For each column of b, which must also take the rows' exponents. row_sizes are those of the scaled
// matrix. Empty if b can stay as it is.
std::vector<int> side_exponents(ConstMatrix b, const std::vector<double> &row_sizes,
                                const std::vector<int> &rows);

} // namespace graft
