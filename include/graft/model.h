/* A model: the likelihood of one or more data sets, given the parameters. Data sets and parameters
 * are counted from 0. No function keeps a reference to an array. */
#ifndef GRAFT_MODEL_H
#define GRAFT_MODEL_H

#include <graft/plugin.h>
#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_model graft_model;

/* ---- Models of one data set */

/* data = green * parameters + Gaussian noise, with a full covariance or with one standard deviation
 * per observation. green is observations x parameters. */
graft_status graft_model_alloc_linear(graft_model **model, const gsl_matrix *green,
                                      const gsl_vector *data, const gsl_matrix *covariance);
graft_status graft_model_alloc_linear_sd(graft_model **model, const gsl_matrix *green,
                                         const gsl_vector *data, const gsl_vector *sd);

/* The same, with one of covariance and sd NULL, and with the model error K kernel_covariance K^T
 * added to the noise. Column i of K is kernels[i], which has green's shape, times an anchor: the
 * population's mean, which the sampler updates between stages. kernel_covariance gives the number
 * of kernels. */
graft_status graft_model_alloc_linear_error(graft_model **model, const gsl_matrix *green,
                                            const gsl_vector *data, const gsl_matrix *covariance,
                                            const gsl_vector *sd, const gsl_matrix *const *kernels,
                                            const gsl_matrix *kernel_covariance);

/* A log likelihood of your own. NaN rejects the sample. */
graft_status graft_model_alloc_function(graft_model **model,
                                        double (*log_likelihood)(const gsl_vector *x, void *data),
                                        void *data, size_t parameters);

/* A model of your own, already set up. functions->release gets self when the last model or sampler
 * that uses it is freed; after a failure, self stays the caller's. */
graft_status graft_model_alloc(graft_model **model, const graft_model_interface *functions,
                               void *self, size_t parameters, size_t predictions);

/* ---- Joint models */

/* Has no data set yet. */
graft_status graft_model_alloc_joint(graft_model **model, size_t parameters);
/* Appends the data sets of part, which may then be freed. Its parameter k is the model's
 * parameters[k], or k if that is NULL. */
graft_status graft_model_add(graft_model *model, const graft_model *part, const size_t *parameters);

/* A parameter multiplies the standard deviations of a linear data set, model error included. */
graft_status graft_model_set_noise_scale(graft_model *model, size_t dataset, size_t parameter);
/* Takes the model error at these values of the data set's own parameters: in the first stage, or
 * throughout if hold is not 0. */
graft_status graft_model_set_anchor(graft_model *model, size_t dataset, const gsl_vector *anchor,
                                    int hold);

/* r^T C^-1 r, for the residual r of a linear data set at these values of all parameters. C is the
 * stated covariance, plus the model error at anchor unless that is NULL. No noise scale enters. */
graft_status graft_model_chi_squared(const graft_model *model, size_t dataset,
                                     const gsl_vector *parameters, const gsl_vector *anchor,
                                     double *chi_squared);

/* ---- Any model */

size_t graft_model_parameters(const graft_model *model);
size_t graft_model_datasets(const graft_model *model);
/* How many values a data set predicts; 0 if it predicts none. */
size_t graft_model_predictions(const graft_model *model, size_t dataset);
/* Each row of samples gives a row of predictions, without noise. */
graft_status graft_model_predict(const graft_model *model, size_t dataset,
                                 const gsl_matrix *samples, gsl_matrix *predictions);

void graft_model_free(graft_model *model);

#ifdef __cplusplus
}
#endif
#endif
