/* A problem file, for a program that links its own model. Link with -lgraft_io too. */
#ifndef GRAFT_PROBLEM_H
#define GRAFT_PROBLEM_H

#include <graft/sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_problem graft_problem;

/* linked is set up from each data set whose type is "linked". It may be NULL. */
graft_status graft_problem_read(graft_problem **problem, const char *path,
                                const graft_model_interface *linked);
size_t graft_problem_replicates(const graft_problem *problem);
const graft_model *graft_problem_model(const graft_problem *problem);
/* A sampler with the file's options and cascade. Free it before the problem. */
graft_status graft_problem_start(graft_sampler **sampler, graft_problem *problem, size_t replicate);
void graft_problem_free(graft_problem *problem);

#ifdef __cplusplus
}
#endif
#endif
