/* Propagates uncertain inputs through a model, by polynomial chaos or by sampling: describe the
 * inputs and the model, call graft_uq_run, and read the result. It runs on the host, in the calling
 * thread; the model may use any device. <graft/status.h> has the statuses that any call can
 * give. */
#ifndef GRAFT_UQ_H
#define GRAFT_UQ_H

#include <graft/distribution.h>
#include <graft/plugin.h>
#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Independent inputs, added in the model's order */

typedef struct graft_uq_inputs graft_uq_inputs;

/* Makes *inputs, an empty list. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_uq_inputs_alloc(graft_uq_inputs **inputs);

/* Adds count inputs to inputs, each with the distribution that family, values, value_count, low and
 * high state, as <graft/distribution.h> describes. Chaos expands an input in the polynomials of the
 * standard normal or uniform variable that has the same quantile. Gives GRAFT_INVALID_ARGUMENT if
 * the statement is wrong or leaves no finite variance, if count is 0, or if there would be over a
 * million inputs. */
graft_status graft_uq_inputs_add(graft_uq_inputs *inputs, size_t count, const char *family,
                                 const double *values, size_t value_count, double low, double high);

/* As graft_uq_inputs_add with the same inputs and count, for "uniform" from low to high. They are
 * expanded in Legendre polynomials. */
graft_status graft_uq_inputs_add_uniform(graft_uq_inputs *inputs, size_t count, double low,
                                         double high);

/* As graft_uq_inputs_add with the same inputs and count, for "normal" with this mean and sd. They
 * are expanded in Hermite polynomials. */
graft_status graft_uq_inputs_add_normal(graft_uq_inputs *inputs, size_t count, double mean,
                                        double sd);

/* Frees inputs, which may be NULL. */
void graft_uq_inputs_free(graft_uq_inputs *inputs);

/* ---- The model
 *
 * A callback writes every value, and every derivative unless gradients is NULL, and returns 0.
 * Only "gradient-regression" asks for derivatives. Any other return value, or a result that is NaN,
 * infinite or unwritten, ends the run with GRAFT_MODEL_FAILURE and names the sample: to leave it
 * out would bias the statistics. */

typedef struct graft_uq_group {
  size_t samples; /* from 1 to the model's width */
  size_t inputs, outputs;
  const double *x;   /* samples x inputs */
  double *values;    /* samples x outputs */
  double *gradients; /* samples x inputs x outputs, or NULL */
  char *message;     /* for graft_fatal */
} graft_uq_group;

typedef int (*graft_uq_group_fn)(const graft_uq_group *group, void *data);
/* The same for one sample. */
typedef int (*graft_uq_sample_fn)(const double *x, double *values, double *gradients, void *data);

typedef struct graft_uq_model graft_uq_model;

/* Makes *model, with these numbers of inputs and outputs. evaluate is called on groups that have
 * width samples, but for the last of each rank. It is given data, which may be NULL and stays the
 * caller's. Gives GRAFT_INVALID_ARGUMENT if inputs is outside 1 to 1000000, or outputs or width is
 * outside 1 to INT_MAX. */
graft_status graft_uq_model_alloc(graft_uq_model **model, graft_uq_group_fn evaluate, void *data,
                                  size_t inputs, size_t outputs, size_t width);

/* As graft_uq_model_alloc with the same model, data, inputs and outputs, but evaluate is called on
 * one sample at a time. */
graft_status graft_uq_model_alloc_function(graft_uq_model **model, graft_uq_sample_fn evaluate,
                                           void *data, size_t inputs, size_t outputs);

/* Frees model, which may be NULL. */
void graft_uq_model_free(graft_uq_model *model);

/* ---- Options. A method passes over those that are not for it. */

typedef struct graft_uq_options graft_uq_options;

/* Makes *options, with the defaults. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_uq_options_alloc(graft_uq_options **options);

/* For chaos, method is "tensor", "smolyak", "regression", the default, or "gradient-regression".
 * For sampling it is "monte-carlo" or "sobol". Another name gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_method(graft_uq_options *options, const char *method);

/* Chaos: the total degree, or with "tensor" the degree in each input. Default 3. A value outside 1
 * to 100 gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_degree(graft_uq_options *options, size_t degree);

/* Regression and sampling take this many samples. With the default, 0, regression takes what suits
 * its basis, and sampling takes 1024. "sobol" does best with a power of two for each replicate. A
 * value above INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_samples(graft_uq_options *options, size_t samples);

/* The seed of the run's random numbers. Default 1. Any value gives GRAFT_SUCCESS. */
graft_status graft_uq_options_set_seed(graft_uq_options *options, uint64_t seed);

/* "tensor" and "smolyak": further, random samples, which only measure the surrogate's error. The
 * default is a tenth of the rule's nodes, from 16 to 256. 0 does without the error. A value above
 * INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_validation_samples(graft_uq_options *options, size_t samples);

/* Chaos: quantiles are taken from this many samples of the surrogate. Default 65536. A value
 * outside 2 to INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_quantile_samples(graft_uq_options *options, size_t samples);

/* Sampling: the samples are split into this many independent replicates, for error bars. Default
 * 16. A value outside 2 to INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_replicates(graft_uq_options *options, size_t replicates);

/* Sampling: confidence is how often an error bar should reach the true value. Default 0.95. A value
 * outside 0.5 to 0.999999 gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_uq_options_set_confidence(graft_uq_options *options, double confidence);

/* Sampling: unless is_wanted is 0, the default, Sobol indices are estimated, at inputs + 2
 * evaluations a sample. Any value gives GRAFT_SUCCESS. */
graft_status graft_uq_options_set_indices(graft_uq_options *options, int is_wanted);

/* Frees options, which may be NULL. */
void graft_uq_options_free(graft_uq_options *options);

/* ---- Running. options may be NULL, and all arguments may be freed afterwards. */

typedef struct graft_uq_result graft_uq_result;

/* Propagates inputs through model as options say, and makes *result. Too few samples, or a size
 * that cannot fit, is refused before the model runs, and graft_last_error() has the number needed.
 *
 *   GRAFT_SHAPE_MISMATCH     model has another number of inputs
 *   GRAFT_INVALID_ARGUMENT   there are no inputs, too many for "sobol", too few samples, or more
 *                            than INT_MAX terms or nodes; or ranks differ in their settings
 *   GRAFT_MODEL_FAILURE      the callback failed, or gave a result that is not finite
 *   GRAFT_SINGULAR           regression's samples do not determine a term
 *   GRAFT_NUMERICAL_FAILURE  an output's statistics overflow */
graft_status graft_uq_run(const graft_uq_model *model, const graft_uq_inputs *inputs,
                          const graft_uq_options *options, graft_uq_result **result);

/* Writes to evaluations how many evaluations of the model graft_uq_run would take with these inputs
 * and options. Gives GRAFT_INVALID_ARGUMENT where that does for the number of inputs, samples,
 * terms or nodes. */
graft_status graft_uq_cost(const graft_uq_inputs *inputs, const graft_uq_options *options,
                           size_t *evaluations);

/* Makes *result by regression on samples that you have of inputs, whatever the method of options. x
 * is samples x inputs, values is samples x outputs, and gradients is NULL or (samples * inputs) x
 * outputs.
 *
 *   GRAFT_SHAPE_MISMATCH     x or gradients has another shape
 *   GRAFT_NOT_FINITE         x, values or gradients has NaN or infinity
 *   GRAFT_INVALID_ARGUMENT   there are no inputs or too few samples, or x leaves an input's range
 *   GRAFT_SINGULAR           the samples do not determine a term
 *   GRAFT_NUMERICAL_FAILURE  an output's statistics overflow */
graft_status graft_uq_fit(const gsl_matrix *x, const gsl_matrix *values,
                          const gsl_matrix *gradients, const graft_uq_inputs *inputs,
                          const graft_uq_options *options, graft_uq_result **result);

/* Frees result, which may be NULL. */
void graft_uq_result_free(graft_uq_result *result);

/* ---- Results. Outputs, inputs and terms count from 0. A figure that the result does not have is
 * NaN, as are those of a NULL result or an index out of range, and graft_last_error() says why. */

/* The evaluations of the model, over all ranks; 0 for NULL. A value with its gradient counts
 * once. */
size_t graft_uq_evaluations(const graft_uq_result *result);

/* The mean of output. */
double graft_uq_mean(const graft_uq_result *result, size_t output);

/* The variance of output. */
double graft_uq_variance(const graft_uq_result *result, size_t output);

/* A Sobol index: the share of the variance of output from input alone. That of a constant output is
 * 0. Sampling has it only after graft_uq_options_set_indices. */
double graft_uq_first_order_index(const graft_uq_result *result, size_t output, size_t input);

/* As graft_uq_first_order_index, for the share of output's variance from input with all its
 * interactions. */
double graft_uq_total_index(const graft_uq_result *result, size_t output, size_t input);

/* Row i of quantiles gets those of output first_output + i, one for each of the probabilities.
 * Sampling has them if samples x outputs is at most 2^23.
 *
 *   GRAFT_INVALID_ARGUMENT  a probability is outside (0, 1), a row has no output, or sampling has
 *                           no quantiles
 *   GRAFT_NOT_FINITE        a probability is NaN or infinite
 *   GRAFT_SHAPE_MISMATCH    quantiles does not have one column per probability */
graft_status graft_uq_quantiles(const graft_uq_result *result, size_t first_output,
                                const gsl_vector *probabilities, gsl_matrix *quantiles);

/* Sampling's error bar on the mean of output: half the width of the confidence interval. Chaos has
 * none. */
double graft_uq_mean_error(const graft_uq_result *result, size_t output);

/* As graft_uq_mean_error, for the variance of output. */
double graft_uq_variance_error(const graft_uq_result *result, size_t output);

/* As graft_uq_mean_error, for the first-order index of input in output. */
double graft_uq_first_order_index_error(const graft_uq_result *result, size_t output, size_t input);

/* As graft_uq_mean_error, for the total index of input in output. */
double graft_uq_total_index_error(const graft_uq_result *result, size_t output, size_t input);

/* The surrogate's root-mean-square error in output, in its units, on samples that it was not fitted
 * to. Regression leaves out each sample in turn, with its gradient; the error is infinite if the
 * others do not determine the fit. Projection uses its validation samples, and without them has no
 * such figure. Nor has sampling. */
double graft_uq_surrogate_error(const graft_uq_result *result, size_t output);

/* Writes to values the surrogate at each row of x. x is samples x inputs, and values is samples x
 * outputs; other shapes give GRAFT_SHAPE_MISMATCH. NaN or infinity in x gives GRAFT_NOT_FINITE, and
 * a result of sampling, which has no surrogate, GRAFT_INVALID_ARGUMENT. So does an x outside the
 * range of its input, unless that is uniform. */
graft_status graft_uq_evaluate(const graft_uq_result *result, const gsl_matrix *x,
                               gsl_matrix *values);

/* The number of terms of the expansion, in orthonormal polynomials. Term 0 is the constant. 0 for
 * sampling, which has no terms, and for NULL. */
size_t graft_uq_terms(const graft_uq_result *result);

/* Writes the degree of term in each input to degrees, which has one entry per input. Gives
 * GRAFT_INVALID_ARGUMENT if there is no such term. */
graft_status graft_uq_term_degrees(const graft_uq_result *result, size_t term, size_t *degrees);

/* The coefficient of term in the expansion of output. */
double graft_uq_coefficient(const graft_uq_result *result, size_t output, size_t term);

#ifdef __cplusplus
}
#endif
#endif
