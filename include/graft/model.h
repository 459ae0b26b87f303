/* A model: the likelihood of one or more data sets, given the parameters. Data sets and parameters
 * are counted from 0. No function keeps a reference to an array. <graft/status.h> has the statuses
 * that any call can give. */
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

/* Makes *model, in which data = green * parameters + Gaussian noise of this covariance. green is
 * observations x parameters, data has one entry per observation, and covariance is observations x
 * observations.
 *
 *   GRAFT_SHAPE_MISMATCH         data or covariance does not fit green
 *   GRAFT_NOT_FINITE             an array has NaN or infinity, or overflows once whitened
 *   GRAFT_NOT_POSITIVE_DEFINITE  covariance is not symmetric, to rounding, and positive definite */
graft_status graft_model_alloc_linear(graft_model **model, const gsl_matrix *green,
                                      const gsl_vector *data, const gsl_matrix *covariance);

/* As graft_model_alloc_linear with the same model, green and data, but sd has one standard
 * deviation per observation. One that is not positive, or is subnormal, gives
 * GRAFT_NOT_POSITIVE_DEFINITE. */
graft_status graft_model_alloc_linear_sd(graft_model **model, const gsl_matrix *green,
                                         const gsl_vector *data, const gsl_vector *sd);

/* As graft_model_alloc_linear or graft_model_alloc_linear_sd with the same model, green and data,
 * and with the model error K kernel_covariance K^T added to the noise. Column i of K is kernels[i],
 * which has green's shape, times an anchor: the population's mean, which the sampler updates
 * between stages. kernel_covariance gives the number of kernels, and is checked as covariance is.
 * Gives GRAFT_INVALID_ARGUMENT unless exactly one of covariance and sd is NULL. */
graft_status graft_model_alloc_linear_error(graft_model **model, const gsl_matrix *green,
                                            const gsl_vector *data, const gsl_matrix *covariance,
                                            const gsl_vector *sd, const gsl_matrix *const *kernels,
                                            const gsl_matrix *kernel_covariance);

/* Makes *model from a log_likelihood of your own, whose x has this many parameters. NaN rejects the
 * sample. It is given data, which may be NULL, stays the caller's, and must outlive every model and
 * sampler that uses it. Gives GRAFT_INVALID_ARGUMENT if parameters is outside 1 to INT_MAX. */
graft_status graft_model_alloc_function(graft_model **model,
                                        double (*log_likelihood)(const gsl_vector *x, void *data),
                                        void *data, size_t parameters);

/* Makes *model from a model of your own, already set up, with this many parameters, and this many
 * predictions for each sample if it can predict. functions is copied, and each of them is given
 * self, which may be NULL. Otherwise functions->release gets self when the last model or sampler
 * that uses it is freed; after a failure, self stays the caller's.
 *
 * Gives GRAFT_INVALID_ARGUMENT if parameters is 0, either count is above INT_MAX, or functions has
 * an unknown version, no log likelihood, or only one of draw_prior and log_prior. */
graft_status graft_model_alloc(graft_model **model, const graft_model_interface *functions,
                               void *self, size_t parameters, size_t predictions);

/* ---- Joint models */

/* Makes *model, which has this many parameters and no data set yet. Gives GRAFT_INVALID_ARGUMENT if
 * parameters is outside 1 to INT_MAX. */
graft_status graft_model_alloc_joint(graft_model **model, size_t parameters);

/* Appends the data sets of part, which may then be freed. Its parameter k is the model's
 * parameters[k], or k if that is NULL. Gives GRAFT_INVALID_ARGUMENT if the model lacks one of
 * those, or one is named twice. */
graft_status graft_model_add(graft_model *model, const graft_model *part, const size_t *parameters);

/* Has parameter multiply the standard deviations of the linear data set numbered dataset, model
 * error included. Gives GRAFT_INVALID_ARGUMENT if either does not exist, or the data set is not
 * linear. */
graft_status graft_model_set_noise_scale(graft_model *model, size_t dataset, size_t parameter);

/* Takes the model error of dataset at anchor, which has the values of that data set's own
 * parameters: in the first stage, or throughout if hold is not 0.
 *
 *   GRAFT_INVALID_ARGUMENT  there is no such data set, or it has no model error
 *   GRAFT_SHAPE_MISMATCH    anchor has another size
 *   GRAFT_NOT_FINITE        anchor has NaN or infinity */
graft_status graft_model_set_anchor(graft_model *model, size_t dataset, const gsl_vector *anchor,
                                    int hold);

/* Gives dataset, a model of your own, the data that its predictions are compared with, and the sd
 * of their noise or NULL. They serve the data fit of <graft/result.h>; the likelihood stays your
 * own.
 *
 *   GRAFT_INVALID_ARGUMENT  there is no such data set, it is linear, or an sd is not above 0
 *   GRAFT_SHAPE_MISMATCH    data or sd does not fit the other, or the model's predictions
 *   GRAFT_NOT_FINITE        data or sd has NaN or infinity */
graft_status graft_model_set_observed(graft_model *model, size_t dataset, const gsl_vector *data,
                                      const gsl_vector *sd);

/* Writes to chi_squared r^T C^-1 r, or NaN after a failure, for the residual r of the linear data
 * set numbered dataset at these values of all parameters. C is the stated covariance, plus the
 * model error at anchor unless that is NULL. No noise scale enters.
 *
 *   GRAFT_INVALID_ARGUMENT  there is no such linear data set, or it has no model error for anchor
 *   GRAFT_SHAPE_MISMATCH    parameters does not fit the model, or anchor the data set
 *   GRAFT_NOT_FINITE        parameters or anchor has NaN or infinity */
graft_status graft_model_chi_squared(const graft_model *model, size_t dataset,
                                     const gsl_vector *parameters, const gsl_vector *anchor,
                                     double *chi_squared);

/* ---- Any model */

/* The number of parameters; 0 for NULL. */
size_t graft_model_parameters(const graft_model *model);

/* The number of data sets; 0 for NULL. */
size_t graft_model_datasets(const graft_model *model);

/* How many values dataset predicts; 0 if it predicts none or does not exist, and for NULL. */
size_t graft_model_predictions(const graft_model *model, size_t dataset);

/* Each row of samples, which has all the model's parameters, gives a row of predictions of dataset,
 * without noise.
 *
 *   GRAFT_INVALID_ARGUMENT  the data set does not exist, predicts nothing, or predicts only on a
 *                           GPU and none is in use
 *   GRAFT_SHAPE_MISMATCH    samples has another width, or predictions another shape
 *   GRAFT_MODEL_FAILURE     a model of your own did not return 0 */
graft_status graft_model_predict(const graft_model *model, size_t dataset,
                                 const gsl_matrix *samples, gsl_matrix *predictions);

/* Frees model, which may be NULL. Samplers and joint models that were made from it go on
 * working. */
void graft_model_free(graft_model *model);

#ifdef __cplusplus
}
#endif
#endif
