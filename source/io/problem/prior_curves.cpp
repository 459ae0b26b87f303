#include "io/problem/prior_curves.hpp"

#include "io/handle.hpp"

#include <graft/distribution.h>

namespace graft::io {
namespace {

PriorCurves tabulate(const StatedMarginals &marginals, size_t points) {
  const auto &[family, is_logarithmic, all] = marginals;
  const size_t size = points * PriorCurves::columns;
  PriorCurves curves{all.size(), std::vector<double>(all.size() * size), is_logarithmic};
  for (size_t i = 0; i < all.size(); ++i) {
    const auto &[values, low, high] = all[i];
    gsl_matrix table =
        gsl_matrix_view_array(&curves.points[i * size], points, PriorCurves::columns).matrix;
    check(graft_distribution_tabulate(family.c_str(), values.data(), values.size(), low, high,
                                      &table));
  }
  return curves;
}

} // namespace

PriorCurves curves_to_store(const PriorFacts &prior) {
  return prior.curves.count > 0 ? prior.curves : tabulate(prior.marginals, PriorCurves::length);
}

// A curve of two points has just the ends of the support.
bool may_be_negative(const PriorFacts &prior) {
  if (prior.marginals.all.empty())
    return prior.any(PriorFacts::low, [](double bound) { return bound < 0; });
  const std::vector<double> ends = tabulate(prior.marginals, 2).points;
  for (size_t k = 0; k < ends.size(); k += PriorCurves::columns)
    if (ends[k] < 0)
      return true;
  return false;
}

} // namespace graft::io
