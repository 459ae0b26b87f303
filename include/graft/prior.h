/* A prior: independent parameters, added in blocks in the order of the model's parameters. */
#ifndef GRAFT_PRIOR_H
#define GRAFT_PRIOR_H

#include <graft/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_prior graft_prior;

graft_status graft_prior_alloc(graft_prior **prior);
graft_status graft_prior_add_normal(graft_prior *prior, size_t count, double mean, double sd);
graft_status graft_prior_add_uniform(graft_prior *prior, size_t count, double low, double high);
/* mean and sd are those before truncation. Either bound may be infinite. */
graft_status graft_prior_add_truncated_normal(graft_prior *prior, size_t count, double mean,
                                              double sd, double low, double high);
void graft_prior_free(graft_prior *prior);

#ifdef __cplusplus
}
#endif
#endif
