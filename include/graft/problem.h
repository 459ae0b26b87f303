/* A problem file, for a program that links its own model. Link with -lgraft_io too. */
#ifndef GRAFT_PROBLEM_H
#define GRAFT_PROBLEM_H

#include <graft/plugin.h>
#include <graft/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_problem graft_problem;

/* linked is set up from each data set whose type is "linked". It may be NULL. */
graft_status graft_problem_read(graft_problem **problem, const char *path,
                                const graft_model_interface *linked);
/* Does what graft sample does, without printing, and replaces no file. After GRAFT_NOT_CONVERGED
 * the result is written too. */
graft_status graft_problem_sample(graft_problem *problem, const char *output);
void graft_problem_free(graft_problem *problem);

#ifdef __cplusplus
}
#endif
#endif
