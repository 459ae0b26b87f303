/* A prior: independent blocks of parameters, added in the order of the model's parameters. */
#ifndef GRAFT_PRIOR_H
#define GRAFT_PRIOR_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_prior graft_prior;

graft_status graft_prior_alloc(graft_prior **prior);
graft_status graft_prior_add_normal(graft_prior *prior, size_t count, double mean, double sd);
graft_status graft_prior_add_uniform(graft_prior *prior, size_t count, double low, double high);
graft_status graft_prior_add_log_uniform(graft_prior *prior, size_t count, double low, double high);

/* These are truncated to [low, high], and either bound may be infinite. The other arguments
 * describe the distribution before that. A lognormal's are the mean and sd of the natural
 * logarithm. */
graft_status graft_prior_add_truncated_normal(graft_prior *prior, size_t count, double mean,
                                              double sd, double low, double high);
graft_status graft_prior_add_lognormal(graft_prior *prior, size_t count, double location,
                                       double scale, double low, double high);
graft_status graft_prior_add_laplace(graft_prior *prior, size_t count, double location,
                                     double scale, double low, double high);
graft_status graft_prior_add_cauchy(graft_prior *prior, size_t count, double location, double scale,
                                    double low, double high);
/* low and high may be NULL too. */
graft_status graft_prior_add_multivariate_normal(graft_prior *prior, const gsl_vector *mean,
                                                 const gsl_matrix *covariance,
                                                 const gsl_vector *low, const gsl_vector *high);

/* Leaves the prior to draw_prior and log_prior of <graft/plugin.h>, which keep within the bounds.
 */
graft_status graft_prior_add_from_model(graft_prior *prior, size_t count, double low, double high);

void graft_prior_free(graft_prior *prior);

#ifdef __cplusplus
}
#endif
#endif
