#include "io/problem/prior_facts.hpp"

#include "io/handle.hpp"

#include <graft/distribution.h>

namespace graft::io {
namespace {

// Whether the test holds for an entry of that column, in a table whose rows have this length.
template <class Test>
bool any_in_column(const std::vector<double> &table, size_t row_length, size_t column, Test test) {
  for (size_t k = column; k < table.size(); k += row_length)
    if (test(table[k]))
      return true;
  return false;
}

} // namespace

PriorCurves StatedMarginals::tabulate(size_t points) const {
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

bool PriorFacts::has_closed_form() const {
  const auto has_bound = [&](Column side) {
    return any_in_column(numbers, columns, side, [](double x) { return std::isfinite(x); });
  };
  return type == multivariate_normal_type ? !has_bound(low) && !has_bound(high) : !is_from_model();
}

// A curve of two points has just the ends of the support.
bool PriorFacts::may_be_negative() const {
  const auto is_negative = [](double x) { return x < 0; };
  return marginals.all.empty()
             ? any_in_column(numbers, columns, low, is_negative)
             : any_in_column(marginals.tabulate(2).points, PriorCurves::columns, 0, is_negative);
}

} // namespace graft::io
