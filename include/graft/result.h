/* A whole run of the sampler in one call, and its result: what graft sample does, in memory.
 * <graft/status.h> has the statuses that any call can give. Parameters, data sets, replicates and
 * stages count from 0. A result never changes, so several threads may read it. */
#ifndef GRAFT_RESULT_H
#define GRAFT_RESULT_H

#include <graft/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Running */

typedef struct graft_result graft_result;

/* graft_sample runs this many independent populations, numbered on from the option replicate, and
 * compares them. Default 1. replicates outside 1 to 1000 give GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_replicates(graft_sampler_options *options,
                                                  size_t replicates);

typedef struct graft_progress {
  size_t replicate, stage;
  size_t steps;      /* of this stage so far */
  double beta;       /* 0 while the run searches past a penalty */
  int stage_is_done; /* and so is the replicate, if beta is 1 too */
} graft_progress;

/* Returns 0 to go on, and anything else to stop. */
typedef int (*graft_progress_fn)(const graft_progress *progress, void *data);

/* A run calls progress with data, on the calling thread of every rank: as each stage begins and
 * ends, and about five times a second between, as far as the steps allow. One rank can stop all.
 * The calls do not change the samples. progress and data may be NULL, which is the default. Any
 * values give GRAFT_SUCCESS. */
graft_status graft_sampler_options_set_progress(graft_sampler_options *options,
                                                graft_progress_fn progress, void *data);

/* Samples the posterior of model under prior, and makes *result. options may be NULL. Each rank of
 * their communicator calls it, and gets the whole result. It fails as graft_sampler_alloc and
 * graft_sampler_iterate do, with a NULL result. These come with a result, which you must free:
 *
 *   GRAFT_SUCCESS        every replicate passed its checks, and they agree
 *   GRAFT_NOT_CONVERGED  they did not, and graft_last_error() says what to change
 *   GRAFT_MODEL_FAILURE  if the model's predictions failed; graft_last_error() begins "the run has
 *                        not converged" if that is so too
 *   GRAFT_INCOMPLETE     progress stopped the run; the result has the replicates that had finished,
 *                        or is NULL if none had */
graft_status graft_sample(graft_result **result, const graft_model *model, const graft_prior *prior,
                          const graft_sampler_options *options);

/* As graft_sample, with result, model, prior and options, but each replicate starts from earlier's
 * of the same number, and tempers only the data that are new. Parameter k of earlier is the model's
 * parameters[k], and its data set k is datasets[k]; NULL stands for k. A start that had not
 * converged gives GRAFT_NOT_CONVERGED. GRAFT_INVALID_ARGUMENT says that an index is out of range or
 * repeated, that earlier has too few replicates, that its priors or likelihoods were others, or
 * that the ranks hold different earlier results. */
graft_status graft_sample_cascade(graft_result **result, const graft_model *model,
                                  const graft_prior *prior, const graft_sampler_options *options,
                                  const graft_result *earlier, const size_t *parameters,
                                  const size_t *datasets);

/* Frees result, which may be NULL. */
void graft_result_free(graft_result *result);

/* ---- The verdict */

/* GRAFT_SUCCESS, GRAFT_NOT_CONVERGED or GRAFT_MODEL_FAILURE, with its cause, as graft_sample gave
 * it. The result of a run that was stopped has not converged. */
graft_status graft_result_test(const graft_result *result);

/* Further doubts, which change no status, such as a poor fit or likelihoods that were NaN. Gives
 * the one numbered index, which the result owns, or NULL past the last and for NULL. */
const char *graft_result_warning(const graft_result *result, size_t index);

/* The largest R-hat of any parameter. NaN with one replicate, and for NULL. */
double graft_result_r_hat(const graft_result *result);

/* ---- The posterior */

/* The natural logarithm of the replicates' mean evidence. NaN for NULL. */
double graft_result_log_evidence(const graft_result *result);

/* The standard error of that logarithm. NaN for NULL. */
double graft_result_log_evidence_error(const graft_result *result);

/* The number of replicates; 0 for NULL. */
size_t graft_result_replicates(const graft_result *result);

/* The number of samples of all replicates together; 0 for NULL. */
size_t graft_result_size(const graft_result *result);

/* The number of parameters; 0 for NULL. */
size_t graft_result_parameters(const graft_result *result);

/* Copies out all replicates, one after another. samples gets one equally weighted sample per row,
 * and log_likelihood an entry for each. Either may be NULL. Other sizes than graft_result_size() x
 * graft_result_parameters() give GRAFT_SHAPE_MISMATCH. */
graft_status graft_result_samples(const graft_result *result, gsl_matrix *samples,
                                  gsl_vector *log_likelihood);

typedef struct graft_parameter_summary {
  double mean, sd;
  double lower, median, upper; /* lower and upper hold the central 95% */
  double r_hat;                /* NaN with one replicate */
} graft_parameter_summary;

/* Writes the summary of one parameter over all replicates. Gives GRAFT_INVALID_ARGUMENT if there is
 * no such parameter. */
graft_status graft_result_parameter(const graft_result *result, size_t parameter,
                                    graft_parameter_summary *summary);

/* ---- The data fit */

/* Of the posterior's mean prediction. A figure is NaN if the data set lacks what it needs; see
 * graft_model_set_observed. */
typedef struct graft_fit_summary {
  size_t observations; /* or else predictions, or else 0 */
  double rms_residual, variance_reduction;
  double chi_squared_per_datum; /* with the noise times noise_scale, if there is one */
  double noise_scale;           /* its median */
} graft_fit_summary;

/* The number of data sets; 0 for NULL. */
size_t graft_result_datasets(const graft_result *result);

/* Writes the summary of how dataset is fitted. Gives GRAFT_INVALID_ARGUMENT if there is no such
 * data set. */
graft_status graft_result_fit(const graft_result *result, size_t dataset,
                              graft_fit_summary *summary);

/* Writes the mean and the sd of each prediction of dataset, without noise, over at most 512 samples
 * of each replicate. Either may be NULL. Gives GRAFT_INVALID_ARGUMENT if there is no such data set
 * with predictions, and GRAFT_SHAPE_MISMATCH for another size than graft_model_predictions(). */
graft_status graft_result_predictions(const graft_result *result, size_t dataset, gsl_vector *mean,
                                      gsl_vector *sd);

/* ---- How it ran */

/* The number of stages of replicate; 0 if there is no such replicate, and for NULL. */
size_t graft_result_stages(const graft_result *result, size_t replicate);

/* The figure named by field of one stage of replicate. NaN if there is none, and for NULL. */
double graft_result_stage(const graft_result *result, size_t replicate, size_t stage,
                          graft_stage_field field);

/* The move's name, which the result owns; "" for NULL. */
const char *graft_result_move(const graft_result *result);

/* "cpu" or "gpu", on rank 0, which the result owns; "" for NULL. */
const char *graft_result_device(const graft_result *result);

#ifdef __cplusplus
}
#endif
#endif
