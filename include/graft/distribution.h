/* The families of distributions of one variable, which serve as the priors of <graft/prior.h> and
 * as the inputs of <graft/uq.h>. <graft/status.h> has the statuses that any call can give.
 *
 * A distribution is stated by five arguments:
 *
 *   family               the name of a family, such as "laplace"
 *   values, value_count  a value for each of its keys, in order; optional ones at the end may be
 *                        left out
 *   low, high            the bounds to which it is truncated; either may be infinite
 *
 * The values describe the distribution before it is truncated. A statement gives
 * GRAFT_INVALID_ARGUMENT if the name is unknown, if there are too few or too many values, if they
 * do not suit the family, if the bounds leave nothing, or if the width that remains is outside
 * 1e-100 to 1e100 or is below 1e-12 of the position. */
#ifndef GRAFT_DISTRIBUTION_H
#define GRAFT_DISTRIBUTION_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_family_key {
  const char *name;
  double default_value; /* NaN if a value must be given */
} graft_family_key;

typedef struct graft_family {
  const char *name; /* the type of a prior in a problem file */
  size_t key_count;
  const graft_family_key *keys;
  int needs_bound;    /* whether a problem file must give low or high */
  int is_logarithmic; /* whether it is positive and is sampled as its logarithm */
} graft_family;

/* Returns the family with this index, counting from 0, or NULL past the last one. The library owns
 * it. Store its name, since another release may give it another index. */
const graft_family *graft_family_at(size_t index);

/* Fills table, which has three columns and two or more rows, with points of the distribution that
 * family, values, value_count, low and high state. A row has x, the natural logarithm of the
 * density at x, and the probability below x. The first and the last row are the ends of the
 * support, which may be infinite. The rows between them rise from the quantile 1e-9 to the quantile
 * 1 - 1e-9, and lie closest around the peak.
 *
 *   GRAFT_INVALID_ARGUMENT  the statement is wrong, or table has one row
 *   GRAFT_SHAPE_MISMATCH    table does not have three columns */
graft_status graft_distribution_tabulate(const char *family, const double *values,
                                         size_t value_count, double low, double high,
                                         gsl_matrix *table);

#ifdef __cplusplus
}
#endif
#endif
