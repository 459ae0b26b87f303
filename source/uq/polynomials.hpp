// Polynomials psi_n that are orthonormal under a standard variable xi: Legendre's for the uniform
// one on [-1, 1], and Hermite's for the standard normal.
#pragma once

#include "uq/owned_matrix.hpp"

namespace graft::uq {

enum class StandardVariable { uniform, normal };
constexpr size_t max_degree = 100;

double standard_quantile(StandardVariable variable, double probability);

// psi_0 to psi_degree at xi, and their slopes unless that is null.
void polynomials(StandardVariable variable, size_t degree, double xi, double *values,
                 double *slopes = nullptr);

// E[p psi_m' psi_n'] is eigenvalue(n) if m = n and 0 otherwise, where p is slope_weight(xi).
double slope_weight(StandardVariable variable, double xi);
double eigenvalue(StandardVariable variable, size_t degree);

// The degree + 1 nodes that resolve a polynomial of that degree. A middle node is exactly 0.
struct GaussRule {
  GaussRule(StandardVariable variable, size_t degree);

  std::vector<double> nodes;
  OwnedMatrix projection; // coefficient n = sum over j of projection(n, j) f(nodes[j])
};

// The standard density times psi_n^2, for each n up to a degree.
class InducedDistributions {
public:
  InducedDistributions(StandardVariable variable, size_t degree);
  double quantile(size_t degree, double probability) const;

private:
  StandardVariable variable_;
  double reach_;
  OwnedMatrix cumulative_; // degrees x edges of equal cells on [-reach, reach]
};

} // namespace graft::uq
