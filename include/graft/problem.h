/* A problem file, for a program that links its own model. Link with -lgraft_io too.
 * <graft/status.h> has the statuses that any call can give. */
#ifndef GRAFT_PROBLEM_H
#define GRAFT_PROBLEM_H

#include <graft/plugin.h>
#include <graft/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_problem graft_problem;

/* Makes *problem from the file at path and the arrays that it names. linked is set up from each
 * data set whose type is "linked", and may be NULL if there is none. A file that is unreadable or
 * faulty, or a set-up that fails, gives GRAFT_INVALID_ARGUMENT, with a message that names the
 * place. */
graft_status graft_problem_read(const char *path, const graft_model_interface *linked,
                                graft_problem **problem);

/* The options that [sampler] has set, which the problem owns; NULL for NULL. They may be changed,
 * or be given a communicator: all ranks then call the next two functions together. */
graft_sampler_options *graft_problem_options(graft_problem *problem);

/* Does what graft sample does, checkpoints included, without printing. It writes the result to the
 * path output, and replaces no file. Beside the failures of graft_sampler_alloc and
 * graft_sampler_iterate:
 *
 *   GRAFT_NOT_CONVERGED     the run failed a check, and the result is written too
 *   GRAFT_MODEL_FAILURE     your model ended the run; or only its predictions failed, and the
 *                           result is written
 *   GRAFT_INCOMPLETE        graft_problem_stop was called, and a checkpoint holds the run
 *   GRAFT_INVALID_ARGUMENT  output or its checkpoint exists or cannot be written, or the ranks read
 *                           different problems */
graft_status graft_problem_sample(graft_problem *problem, const char *output);

/* As graft_problem_sample, with --resume: it goes on from the checkpoint of output, starts afresh
 * if there is none, or repeats the status of a finished result. A checkpoint or result of another
 * problem gives GRAFT_INVALID_ARGUMENT. */
graft_status graft_problem_resume(graft_problem *problem, const char *output);

/* Has those two write a checkpoint and return GRAFT_INCOMPLETE; if neither is running, it stops the
 * next. A signal handler or another thread may call it, on any rank. It does nothing for NULL. */
void graft_problem_stop(graft_problem *problem);

/* Makes *result from the result file at path. A file that is unreadable or damaged gives
 * GRAFT_INVALID_ARGUMENT. graft_sample_cascade can start from it, from format version 2 on. */
graft_status graft_result_read(const char *path, graft_result **result);

/* Frees problem, which may be NULL, and its options. */
void graft_problem_free(graft_problem *problem);

#ifdef __cplusplus
}
#endif
#endif
