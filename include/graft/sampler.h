/* The tempering sampler (CATMIP): alloc, iterate until done, read the results, free.
 * Different samplers may run in different threads. */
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

graft_status graft_sampler_options_alloc(graft_sampler_options **options);
/* The size of the population. Default 8192. */
graft_status graft_sampler_options_set_samples(graft_sampler_options *options, size_t samples);
/* Default 1. */
graft_status graft_sampler_options_set_seed(graft_sampler_options *options, uint64_t seed);
/* Runs that differ in this number alone are independent. Default 0. */
graft_status graft_sampler_options_set_replicate(graft_sampler_options *options, size_t replicate);
/* "gibbs", "hmc", "pcn", "metropolis", or the default, "auto": the first of those that the model
 * allows. */
graft_status graft_sampler_options_set_move(graft_sampler_options *options, const char *move);
/* Moves per stage. With the default, 0, a stage moves until the samples have forgotten their
 * starting points, or until max_steps, whose default depends on the move. */
graft_status graft_sampler_options_set_steps(graft_sampler_options *options, size_t steps);
graft_status graft_sampler_options_set_max_steps(graft_sampler_options *options, size_t max_steps);
/* This stage goes to beta = 1 whatever that costs in accuracy. Default 10000. */
graft_status graft_sampler_options_set_max_stages(graft_sampler_options *options,
                                                  size_t max_stages);
/* How the ranks of <graft/mpi.h> share the evaluations of your own models. With "static", the
 * default, each does those of its own samples. With "dynamic" the faster ranks take more. */
graft_status graft_sampler_options_set_split(graft_sampler_options *options, const char *split);
/* If it is not 0, the samples are draws from the prior, after one stage that evaluates no
 * likelihood. Their log likelihoods and the log evidence are 0. Default 0. */
graft_status graft_sampler_options_set_prior_only(graft_sampler_options *options, int prior_only);
/* The value that was set, or the default. */
size_t graft_sampler_options_samples(const graft_sampler_options *options);
void graft_sampler_options_free(graft_sampler_options *options);

typedef struct graft_sampler graft_sampler;

/* Draws the population from the prior. options may be NULL. The three may be freed afterwards.
 * A population that cannot fit gives GRAFT_NO_MEMORY, and graft_last_error() has its size. */
graft_status graft_sampler_alloc(graft_sampler **sampler, const graft_model *model,
                                 const graft_prior *prior, const graft_sampler_options *options);
void graft_sampler_free(graft_sampler *sampler);

/* One stage: raise beta, reweight, resample and move. Does nothing once the run is done. A run that
 * finds its samples on a penalty starts again, so the number of stages may fall back to 1. */
graft_status graft_sampler_iterate(graft_sampler *sampler);

/* Whether beta has reached 1. */
int graft_sampler_done(const graft_sampler *sampler);

/* GRAFT_SUCCESS if the run is done, every stage mixed, and the samples have left any penalty.
 * Otherwise GRAFT_INCOMPLETE or GRAFT_NOT_CONVERGED, and graft_last_error() says what to change. */
graft_status graft_sampler_test(const graft_sampler *sampler);

/* GRAFT_INCOMPLETE and NaN until the run is done. */
graft_status graft_sampler_log_evidence(const graft_sampler *sampler, double *log_evidence);

/* Copies out the population at the current beta: one equally weighted sample per row, and its log
 * likelihood, which in a cascade is that of all data sets. Either may be NULL. With several ranks,
 * the whole population goes to each rank that gives room for it. */
graft_status graft_sampler_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                   gsl_vector *log_likelihood);

/* The same for this rank's share alone. The shares follow one another in the order of the ranks. */
size_t graft_sampler_local_size(const graft_sampler *sampler);
graft_status graft_sampler_local_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                         gsl_vector *log_likelihood);

/* The values of a data set's own parameters at which its model error now stands. */
graft_status graft_sampler_anchor(const graft_sampler *sampler, size_t dataset, gsl_vector *anchor);

/* Over all ranks. */
size_t graft_sampler_size(const graft_sampler *sampler);
size_t graft_sampler_stages(const graft_sampler *sampler);
/* "cpu" or "gpu", on this rank. */
const char *graft_sampler_device(const graft_sampler *sampler);
/* The move in use; never "auto". */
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

/* A figure of a finished stage, counted from 0. NaN if there is no such stage or field. */
double graft_sampler_stage(const graft_sampler *sampler, size_t stage, graft_stage_field field);

#ifdef __cplusplus
}
#endif
#endif
