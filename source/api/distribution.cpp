#include <graft/distribution.h>

#include "api/distribution.hpp"
#include "api/guard.hpp"
#include "distributions/density_curve.hpp"

using namespace graft;

const graft_family *graft_family_at(size_t index) { return family_at(index); }

graft_status graft_distribution_tabulate(const char *family, const double *values,
                                         size_t value_count, double low, double high,
                                         gsl_matrix *table) {
  return guard([&] {
    const size_t rows = checked_count("the number of rows", require("table", table).size1, 2);
    tabulate_density(stated_marginal("distribution", family, values, value_count, {low, high}),
                     view_of("table", table, rows, 3));
  });
}
