// The natural units of a matrix's equations and unknowns, and copies of it that factor better.
#pragma once

#include "sparse/matrix/csr.hpp"

namespace graft::sparse {

// In diag(rows) A diag(columns), each row and column that is not zero has its largest entry near 1.
struct Equilibration {
  std::vector<double> rows, columns;
};

// From the diagonal, for a matrix that may be definite.
Equilibration equilibrate_diagonal(CsrView<double> a);
// Powers of two, by Ruiz's iteration.
Equilibration equilibrate_entries(CsrView<double> a);

std::vector<double> scaled_values(CsrView<double> a, const Equilibration &scales);

// Each diagonal entry's share of the shift is between one and 1.5 times this.
constexpr double relative_shift = 0x1p-44;

// The diagonal S that makes a singular A regular. It follows A's diagonal, or the equilibration
// where that is negligible. Its entries are uneven, lest y^T S z cancel for null vectors y and z.
std::vector<double> diagonal_shift(CsrView<double> a, const Equilibration &scales);

// A + diag(shift). Its pattern is a's with the whole diagonal.
Csr<double> add_diagonal(CsrView<double> a, const std::vector<double> &shift);

// A fixed number in [0, 1) for each index, without a pattern that a matrix could share.
inline double scatter(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15; // SplitMix64
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return 0x1p-53 * static_cast<double>(static_cast<std::int64_t>(bits >> 11));
}

// Zero if there is none.
double entry_at(CsrView<double> a, std::size_t row, std::size_t column);

} // namespace graft::sparse
