/* A prior: independent blocks of parameters, added in the order of the model's parameters. A call
 * that fails leaves the prior as it was. <graft/status.h> has the statuses that any call can
 * give. */
#ifndef GRAFT_PRIOR_H
#define GRAFT_PRIOR_H

#include <graft/distribution.h>
#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_prior graft_prior;

/* Makes *prior, with no parameters. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_prior_alloc(graft_prior **prior);

/* Adds count independent parameters to prior, each with the distribution that family, values,
 * value_count, low and high state, as <graft/distribution.h> describes. Gives
 * GRAFT_INVALID_ARGUMENT if that statement is wrong, or count is outside 1 to INT_MAX. */
graft_status graft_prior_add(graft_prior *prior, size_t count, const char *family,
                             const double *values, size_t value_count, double low, double high);

/* As graft_prior_add with the same prior and count, for "normal" with this mean and sd. */
graft_status graft_prior_add_normal(graft_prior *prior, size_t count, double mean, double sd);

/* As graft_prior_add with the same prior and count, for "uniform" from low to high. */
graft_status graft_prior_add_uniform(graft_prior *prior, size_t count, double low, double high);

/* As graft_prior_add with the same prior and count, for "log_uniform" from low, which must be above
 * 0, to high. */
graft_status graft_prior_add_log_uniform(graft_prior *prior, size_t count, double low, double high);

/* As graft_prior_add with the same prior, count, low and high, for "truncated_normal". mean and sd
 * are those before truncation. */
graft_status graft_prior_add_truncated_normal(graft_prior *prior, size_t count, double mean,
                                              double sd, double low, double high);

/* As graft_prior_add with the same prior, count, low and high, for "lognormal". location and scale
 * are the mean and sd of the natural logarithm. */
graft_status graft_prior_add_lognormal(graft_prior *prior, size_t count, double location,
                                       double scale, double low, double high);

/* As graft_prior_add with the same prior, count, low and high, for "laplace" with this location and
 * scale. */
graft_status graft_prior_add_laplace(graft_prior *prior, size_t count, double location,
                                     double scale, double low, double high);

/* As graft_prior_add with the same prior, count, low and high, for "cauchy" with this location and
 * scale. */
graft_status graft_prior_add_cauchy(graft_prior *prior, size_t count, double location, double scale,
                                    double low, double high);

/* Adds to prior one parameter for each entry of mean. They are jointly normal with this covariance,
 * and are truncated to the bounds low and high, either of which may be NULL or hold infinities.
 *
 *   GRAFT_SHAPE_MISMATCH         covariance, low or high does not fit mean
 *   GRAFT_NOT_FINITE             mean or covariance has NaN or infinity
 *   GRAFT_NOT_POSITIVE_DEFINITE  covariance is not symmetric, to rounding, and positive definite
 *   GRAFT_INVALID_ARGUMENT       graft_prior_add_truncated_normal would refuse an entry */
graft_status graft_prior_add_multivariate_normal(graft_prior *prior, const gsl_vector *mean,
                                                 const gsl_matrix *covariance,
                                                 const gsl_vector *low, const gsl_vector *high);

/* Adds count parameters to prior, and leaves their distribution to draw_prior and log_prior of
 * <graft/plugin.h>, which must keep within low and high. Either bound may be infinite. Gives
 * GRAFT_INVALID_ARGUMENT unless low < high and count is 1 to INT_MAX. */
graft_status graft_prior_add_from_model(graft_prior *prior, size_t count, double low, double high);

/* Frees prior, which may be NULL. */
void graft_prior_free(graft_prior *prior);

#ifdef __cplusplus
}
#endif
#endif
