#include "distributions/truncated_normal.hpp"

#include <gsl/gsl_integration.h>

#include <algorithm>
#include <array>

namespace graft {
namespace {

struct Node {
  double position, weight; // on [0, 1]
};

using QuadratureRule = std::array<Node, 20>;

QuadratureRule make_gauss_legendre() {
  QuadratureRule rule{};
  gsl_integration_glfixed_table *table = gsl_integration_glfixed_table_alloc(rule.size());
  for (size_t k = 0; k < rule.size(); ++k)
    gsl_integration_glfixed_point(0, 1, k, &rule[k].position, &rule[k].weight, table);
  gsl_integration_glfixed_table_free(table);
  return rule;
}

} // namespace

// The closed forms cancel in a tail, on a short interval and at low curvature. Quadrature from the
// mode to each side, as far as the density is above exp(-32), is right to 1e-11 in all of these.
TruncatedNormal::Summary TruncatedNormal::summarise() const {
  constexpr double depth = 32;
  static const QuadratureRule rule = make_gauss_legendre();
  const double origin = mode();
  const TruncatedNormal p = about(origin);
  const double reach =
      2 * depth / (std::abs(p.slope) + std::sqrt(p.slope * p.slope + 2 * depth * curvature));
  const std::array ends{std::max(p.support.low, -reach), std::min(p.support.high, reach)};
  const double width = ends[1] - ends[0];

  double mass = 0;
  double first = 0;
  double second = 0;
  for (const double end : ends)
    for (const Node &node : rule) {
      const double t = end * node.position;
      const double share = std::abs(end) / width * node.weight * std::exp(-p.energy(t));
      mass += share;
      first += share * t;
      second += share * t * t;
    }
  const double mean = first / mass;
  return {std::log(mass * width) - energy(origin), origin + mean, second / mass - mean * mean};
}

} // namespace graft
