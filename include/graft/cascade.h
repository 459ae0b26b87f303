/* Cascading: a run that starts from an earlier posterior and tempers only the data that are new.
 * Its model and prior are those of the whole joint problem, and so is its evidence. */
#ifndef GRAFT_CASCADE_H
#define GRAFT_CASCADE_H

#include <graft/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_cascade graft_cascade;

/* Copies what graft_sampler_samples and graft_sampler_log_evidence gave. Column k of samples is the
 * joint model's parameters[k], or k if that is NULL; their priors must be the earlier run's. */
graft_status graft_cascade_alloc(graft_cascade **cascade, const gsl_matrix *samples,
                                 const size_t *parameters, const gsl_vector *log_likelihood,
                                 double log_evidence);
/* Names a data set of the joint model that the earlier run took in. If it has a model error, anchor
 * is what graft_sampler_anchor gave; otherwise it is NULL. */
graft_status graft_cascade_add_dataset(graft_cascade *cascade, size_t dataset,
                                       const gsl_vector *anchor);
void graft_cascade_free(graft_cascade *cascade);

/* As graft_sampler_alloc. It fails unless the named data sets give the earlier log likelihoods. */
graft_status graft_sampler_alloc_cascade(graft_sampler **sampler, const graft_model *model,
                                         const graft_prior *prior,
                                         const graft_sampler_options *options,
                                         const graft_cascade *cascade);

#ifdef __cplusplus
}
#endif
#endif
