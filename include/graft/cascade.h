/* Cascading: a run that starts from an earlier posterior and tempers only the data that are new.
 * Its model and prior are those of the whole joint problem, and so is its evidence.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_CASCADE_H
#define GRAFT_CASCADE_H

#include <graft/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_cascade graft_cascade;

/* Makes *cascade from copies of the samples, log_likelihood and log_evidence that
 * graft_sampler_samples and graft_sampler_log_evidence gave. Column k of samples is the joint
 * model's parameters[k], or k if that is NULL; their priors must be the earlier run's.
 *
 *   GRAFT_INVALID_ARGUMENT  parameters names one twice, or one of INT_MAX or above
 *   GRAFT_SHAPE_MISMATCH    log_likelihood does not have one entry per row of samples
 *   GRAFT_NOT_FINITE        samples, log_likelihood or log_evidence has NaN or infinity */
graft_status graft_cascade_alloc(graft_cascade **cascade, const gsl_matrix *samples,
                                 const size_t *parameters, const gsl_vector *log_likelihood,
                                 double log_evidence);

/* Names dataset, of the joint model, as one that the earlier run took in. If it has a model error,
 * anchor is what graft_sampler_anchor gave, and is copied; otherwise it is NULL. NaN or infinity in
 * it gives GRAFT_NOT_FINITE. Both are held against the model only when the sampler is made. */
graft_status graft_cascade_add_dataset(graft_cascade *cascade, size_t dataset,
                                       const gsl_vector *anchor);

/* Frees cascade, which may be NULL. */
void graft_cascade_free(graft_cascade *cascade);

/* As graft_sampler_alloc with the same model, prior and options, but *sampler starts from cascade,
 * which may be freed afterwards. It also gives
 *
 *   GRAFT_INVALID_ARGUMENT  the named data sets do not give the earlier log likelihoods, are none
 *                           or all of the model's, or depend on a parameter that was not sampled;
 *                           cascade names a parameter or data set that the model lacks, or has a
 *                           sample that prior rules out; or an anchor is for a data set that has no
 *                           model error or holds it elsewhere
 *   GRAFT_SHAPE_MISMATCH    an anchor is missing, or has the wrong size */
graft_status graft_sampler_alloc_cascade(graft_sampler **sampler, const graft_model *model,
                                         const graft_prior *prior,
                                         const graft_sampler_options *options,
                                         const graft_cascade *cascade);

#ifdef __cplusplus
}
#endif
#endif
