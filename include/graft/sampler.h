/* The tempering sampler (CATMIP): its options, and one population stage by stage. Alloc, iterate
 * until done, read the results, free. <graft/result.h> does a whole run in one call. Different
 * samplers may run in different threads. <graft/status.h> has the statuses that any call can
 * give. */
#ifndef GRAFT_SAMPLER_H
#define GRAFT_SAMPLER_H

#include <graft/model.h>
#include <graft/prior.h>
#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_sampler_options graft_sampler_options;

/* Makes *options, with the defaults. Gives GRAFT_NO_MEMORY if it cannot. */
graft_status graft_sampler_options_alloc(graft_sampler_options **options);

/* The population has this many samples. Default 8192. A value outside 2 to INT_MAX gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_samples(graft_sampler_options *options, size_t samples);

/* The seed of the run's random numbers. Default 1. Any value gives GRAFT_SUCCESS. */
graft_status graft_sampler_options_set_seed(graft_sampler_options *options, uint64_t seed);

/* Runs that differ in replicate alone are independent. Default 0. A value above INT_MAX gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_replicate(graft_sampler_options *options, size_t replicate);

/* move is "gibbs", "hmc", "pcn", "metropolis", or the default, "auto": the first of those that the
 * model allows. Another name gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_move(graft_sampler_options *options, const char *move);

/* The name of the move numbered index, in the order in which "auto" prefers them, in static
 * storage. NULL past the last. */
const char *graft_sampler_move_name(size_t index);

/* Each stage makes this many steps of the move. With the default, 0, a stage moves until the
 * samples have forgotten their starting points, or until max_steps. A value above INT_MAX gives
 * GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_steps(graft_sampler_options *options, size_t steps);

/* While steps is 0, a stage makes at most max_steps, whose default depends on the move. A value
 * outside 1 to INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_max_steps(graft_sampler_options *options, size_t max_steps);

/* Stage number max_stages goes to beta = 1 whatever that costs in accuracy. Default 10000. A value
 * outside 1 to INT_MAX gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_max_stages(graft_sampler_options *options,
                                                  size_t max_stages);

/* How the ranks of <graft/mpi.h> share the evaluations of your own models. If split is "static",
 * the default, each does those of its own samples. With "dynamic" the faster ranks take more.
 * Another name gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_sampler_options_set_split(graft_sampler_options *options, const char *split);

/* If prior_only is not 0, the samples are draws from the prior, after one stage that evaluates no
 * likelihood. Their log likelihoods and the log evidence are 0. Default 0. Any value gives
 * GRAFT_SUCCESS. */
graft_status graft_sampler_options_set_prior_only(graft_sampler_options *options, int prior_only);

/* The size of the population that was set, or the default, which NULL gives too. */
size_t graft_sampler_options_samples(const graft_sampler_options *options);

/* Frees options, which may be NULL. */
void graft_sampler_options_free(graft_sampler_options *options);

typedef struct graft_sampler graft_sampler;

/* Makes *sampler for model, and draws its population from prior. options may be NULL. The three may
 * be freed afterwards.
 *
 *   GRAFT_SHAPE_MISMATCH     model and prior differ in their number of parameters
 *   GRAFT_INVALID_ARGUMENT   model has no data set, does not allow the move, or needs a GPU and
 *                            none is in use; a noise scale may be negative, or is a parameter of a
 *                            linear data set or multivariate normal; a prior that is left to the
 *                            model is not drawn by exactly one data set; or ranks differ in their
 *                            settings, priors or models, or have fewer than 2 samples each
 *   GRAFT_NO_MEMORY          the population cannot fit, and graft_last_error() has its size
 *   GRAFT_MODEL_FAILURE      a function of your model ended the run, or its log_prior is not finite
 *                            at one of its draws
 *   GRAFT_NUMERICAL_FAILURE  draws from a multivariate normal prior did not mix, or the problem is
 *                            beyond double precision */
graft_status graft_sampler_alloc(graft_sampler **sampler, const graft_model *model,
                                 const graft_prior *prior, const graft_sampler_options *options);

/* Frees sampler, which may be NULL. */
void graft_sampler_free(graft_sampler *sampler);

/* One stage: raise beta, reweight, resample and move. Does nothing once the run is done. A run that
 * finds its samples on a penalty starts again, so the number of stages may fall back to 1.
 *
 *   GRAFT_MODEL_FAILURE      a function of your model ended the run
 *   GRAFT_NUMERICAL_FAILURE  no sample has a finite likelihood, beta cannot rise, or the posterior
 *                            is too thin for double precision
 *   GRAFT_INVALID_ARGUMENT   an earlier stage failed, so the run cannot go on; or the last stage
 *                            shows that the ranks' models differ */
graft_status graft_sampler_iterate(graft_sampler *sampler);

/* 1 if beta has reached 1; otherwise 0, as for NULL. */
int graft_sampler_done(const graft_sampler *sampler);

/* GRAFT_SUCCESS if the run is done and passes every check, such as that every stage mixed and the
 * samples have left any penalty. Otherwise GRAFT_INCOMPLETE before it is done or
 * GRAFT_NOT_CONVERGED after, and graft_last_error() says what to change. */
graft_status graft_sampler_test(const graft_sampler *sampler);

/* Writes the natural logarithm of the evidence to log_evidence. Until the run is done, that is NaN
 * and the status is GRAFT_INCOMPLETE. */
graft_status graft_sampler_log_evidence(const graft_sampler *sampler, double *log_evidence);

/* Copies out the population at the current beta. samples gets one equally weighted sample per row,
 * and is graft_sampler_size() x parameters. log_likelihood gets an entry for each, which in a
 * cascade is that of all data sets. Either may be NULL. With several ranks, the whole population
 * goes to each rank that gives room for it.
 *
 *   GRAFT_SHAPE_MISMATCH  samples or log_likelihood has another size
 *   GRAFT_INCOMPLETE      a stage failed, so there is no population to give
 *   GRAFT_MODEL_FAILURE   in a cascade, your model of the earlier data did not return 0 */
graft_status graft_sampler_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                   gsl_vector *log_likelihood);

/* The number of samples in this rank's share; 0 for NULL. */
size_t graft_sampler_local_size(const graft_sampler *sampler);

/* As graft_sampler_samples for this rank's share alone, so samples and log_likelihood have
 * graft_sampler_local_size() rows. The shares follow one another in the order of the ranks. */
graft_status graft_sampler_local_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                         gsl_vector *log_likelihood);

/* Writes to anchor the values of dataset's own parameters at which its model error now stands.
 * Gives GRAFT_INVALID_ARGUMENT if there is no such data set with a model error, and
 * GRAFT_SHAPE_MISMATCH if anchor has another size. */
graft_status graft_sampler_anchor(const graft_sampler *sampler, size_t dataset, gsl_vector *anchor);

/* The number of samples over all ranks; 0 for NULL. */
size_t graft_sampler_size(const graft_sampler *sampler);

/* The number of finished stages; 0 for NULL. */
size_t graft_sampler_stages(const graft_sampler *sampler);

/* "cpu" or "gpu", on this rank, in static storage; "" for NULL. */
const char *graft_sampler_device(const graft_sampler *sampler);

/* The move in use, never "auto", in static storage; "" for NULL. */
const char *graft_sampler_move(const graft_sampler *sampler);

typedef enum graft_stage_field {
  GRAFT_STAGE_BETA = 0,
  GRAFT_STAGE_EFFECTIVE_SAMPLES = 1, /* after reweighting */
  GRAFT_STAGE_STEPS = 2,
  GRAFT_STAGE_ACCEPTANCE = 3,
  GRAFT_STAGE_CORRELATION = 4, /* with the start of the moves; the largest of any parameter
                                * and of the log likelihood */
  GRAFT_STAGE_NON_FINITE = 5,  /* likelihoods that were NaN or +infinity, and were rejected */
  GRAFT_STAGE_SECONDS = 6,
  GRAFT_STAGE_DRIFT = 7, /* of the mean log likelihood during the moves, in standard deviations */
  GRAFT_STAGE_EVALUATIONS = 8 /* of the tempered likelihood or its gradient, for each sample */
} graft_stage_field;

/* The figure named by field of a finished stage, counted from 0. NaN if there is no such stage or
 * field, and for NULL. */
double graft_sampler_stage(const graft_sampler *sampler, size_t stage, graft_stage_field field);

#ifdef __cplusplus
}
#endif
#endif
