#include "uq/basis.hpp"

namespace graft::uq {

void Basis::evaluate(const double *xi, Matrix rows) const {
  const bool has_slopes = rows.rows > 1;
  OwnedMatrix psi(inputs.size(), degree + 1);
  OwnedMatrix slopes(has_slopes ? inputs.size() : 0, degree + 1);
  for (size_t k = 0; k < inputs.size(); ++k)
    polynomials(inputs[k].variable(), degree, xi[k], psi.row(k),
                has_slopes ? slopes.row(k) : nullptr);
  const auto product = [&](const MultiIndex &term, const Entry *differentiated) {
    double value = 1;
    for (const Entry &factor : term)
      value *= (&factor == differentiated ? slopes : psi)(factor.input, factor.value);
    return value;
  };
  for (size_t t = 0; t < terms.size(); ++t)
    rows(0, t) = product(terms[t], nullptr);
  if (!has_slopes)
    return;
  for (size_t k = 0; k < inputs.size(); ++k)
    std::fill_n(rows.row(1 + k), terms.size(), 0.0);
  for (size_t t = 0; t < terms.size(); ++t)
    for (const Entry &factor : terms[t])
      rows(1 + factor.input, t) = product(terms[t], &factor);
}

void Basis::tabulate(const Locate &locate, size_t first, Matrix rows) const {
  std::vector<double> xi(inputs.size());
  for (size_t i = 0; i < rows.rows; ++i) {
    locate(first + i, xi.data());
    evaluate(xi.data(), as_row(rows.row(i), rows.columns));
  }
}

} // namespace graft::uq
