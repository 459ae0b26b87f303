#include "uq/polynomials.hpp"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_integration.h>

#include <algorithm>

namespace graft::uq {
namespace {

constexpr size_t cells = 8192;

// xi psi_n = b_(n+1) psi_(n+1) + b_n psi_(n-1)
double recurrence(StandardVariable variable, size_t degree) {
  const auto n = static_cast<double>(degree);
  return variable == StandardVariable::uniform ? n / std::sqrt(4 * n * n - 1) : std::sqrt(n);
}

std::vector<double> gauss_nodes(StandardVariable variable, size_t count) {
  const std::unique_ptr<gsl_integration_fixed_workspace, decltype(&gsl_integration_fixed_free)>
      rule(variable == StandardVariable::uniform
               ? gsl_integration_fixed_alloc(gsl_integration_fixed_legendre, count, -1, 1, 0, 0)
               : gsl_integration_fixed_alloc(gsl_integration_fixed_hermite, count, 0, 0.5, 0, 0),
           gsl_integration_fixed_free);
  if (!rule)
    throw std::bad_alloc();
  const double *found = gsl_integration_fixed_nodes(rule.get());
  std::vector<double> nodes(count);
  for (size_t j = 0; j < count; ++j)
    nodes[j] = (found[j] - found[count - 1 - j]) / 2;
  return nodes;
}

} // namespace

double standard_quantile(StandardVariable variable, double probability) {
  return variable == StandardVariable::uniform ? 2 * probability - 1
                                               : gsl_cdf_ugaussian_Pinv(probability);
}

void polynomials(StandardVariable variable, size_t degree, double xi, double *values,
                 double *slopes) {
  values[0] = 1;
  if (slopes != nullptr)
    slopes[0] = 0;
  double below = 0;
  for (size_t n = 0; n < degree; ++n) {
    const double above = recurrence(variable, n + 1);
    const size_t before = n > 0 ? n - 1 : 0;
    values[n + 1] = (xi * values[n] - below * values[before]) / above;
    if (slopes != nullptr)
      slopes[n + 1] = (values[n] + xi * slopes[n] - below * slopes[before]) / above;
    below = above;
  }
}

double slope_weight(StandardVariable variable, double xi) {
  return variable == StandardVariable::uniform ? 1 - xi * xi : 1;
}

double eigenvalue(StandardVariable variable, size_t degree) {
  return static_cast<double>(variable == StandardVariable::uniform ? degree * (degree + 1)
                                                                   : degree);
}

// A weight is 1 / sum of psi_n^2, which keeps its relative precision in Hermite's tails.
GaussRule::GaussRule(StandardVariable variable, size_t degree)
    : nodes(gauss_nodes(variable, degree + 1)), projection(degree + 1, degree + 1) {
  std::vector<double> psi(degree + 1);
  for (size_t j = 0; j <= degree; ++j) {
    polynomials(variable, degree, nodes[j], psi.data());
    const double squares = std::inner_product(psi.begin(), psi.end(), psi.begin(), 0.0);
    for (size_t n = 0; n <= degree; ++n)
      projection(n, j) = psi[n] / squares;
  }
}

// Hermite's psi_n oscillates within 2 sqrt(n), and the density dies quickly beyond.
InducedDistributions::InducedDistributions(StandardVariable variable, size_t degree)
    : variable_(variable), reach_(variable == StandardVariable::uniform
                                      ? 1
                                      : 2 * std::sqrt(static_cast<double>(degree)) + 6),
      cumulative_(degree + 1, cells + 1) {
  std::vector<double> psi(degree + 1);
  for (size_t cell = 0; cell < cells; ++cell) {
    const double xi = reach_ * (static_cast<double>(2 * cell + 1) / cells - 1);
    const double density = variable == StandardVariable::uniform ? 1 : std::exp(-xi * xi / 2);
    polynomials(variable, degree, xi, psi.data());
    for (size_t n = 0; n <= degree; ++n)
      cumulative_(n, cell + 1) = cumulative_(n, cell) + density * psi[n] * psi[n];
  }
}

double InducedDistributions::quantile(size_t degree, double probability) const {
  if (degree == 0)
    return standard_quantile(variable_, probability);
  const double *edges = cumulative_.row(degree);
  const double mass = probability * edges[cells];
  const double *above = std::lower_bound(edges + 1, edges + cells, mass);
  const double place = static_cast<double>(above - edges) - (*above - mass) / (*above - above[-1]);
  return reach_ * (2 * place / cells - 1);
}

} // namespace graft::uq
