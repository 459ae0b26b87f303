/* The likelihood N(x[0]; 0, 0.1^2), with a penalty of -DBL_MAX where |x[0]| > 1, from a model with
 * bad manners. Its keys are all optional:
 *
 *   act          "exit", "_exit", "quick_exit", "errx", "fork" or "chdir", which goes to "inner"
 *   status       for the first five
 *   predictions  their number; prediction i is i + x[0]
 *   table, file  read after acting in the set-up, by Graft and by the model
 *
 * UNRULY_WHEN says when it acts: "setup", "likelihood" or "predict". */
#define _GNU_SOURCE /* NOLINT: for errx and quick_exit */
#include <graft/plugin.h>

#include <err.h>
#include <gsl/gsl_math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct unruly {
  const char *act;
  long status, predictions;
};

/* Returns 0 if all went as it meant. */
static int misbehave(const struct unruly *model, const char *now) {
  const char *when = getenv("UNRULY_WHEN");
  const int status = (int)model->status;
  if (when == NULL || strcmp(when, now) != 0)
    return 0;
  if (strcmp(model->act, "chdir") == 0)
    return chdir("inner") != 0 && access("marker", F_OK) != 0; /* another thread may be there */
  if (strcmp(model->act, "fork") == 0) {
    int ending = 0;
    if (fork() == 0)
      _exit(status);
    return wait(&ending) < 0 || WEXITSTATUS(ending) != status;
  }
  printf("negative velocity\n");
  if (strcmp(model->act, "_exit") == 0)
    _exit(status);
  if (strcmp(model->act, "quick_exit") == 0)
    quick_exit(status);
  if (strcmp(model->act, "errx") == 0)
    errx(status, "giving up");
  exit(status);
}

static int set_up(graft_setup *s, void **self) {
  struct unruly *model = *self = calloc(1, sizeof *model);
  const gsl_vector *table = NULL;
  const char *file = NULL;
  model->act = "exit";
  if ((s->has(s, "act") && s->text(s, "act", &model->act)) ||
      (s->has(s, "status") && s->integer(s, "status", 0, 255, &model->status)) ||
      (s->has(s, "predictions") &&
       s->integer(s, "predictions", 0, 2000000000, &model->predictions)) ||
      (s->has(s, "file") && s->path(s, "file", &file)))
    return 1;
  s->predictions = (size_t)model->predictions;
  return misbehave(model, "setup") || (s->has(s, "table") && s->vector(s, "table", 0, &table)) ||
         (file != NULL && access(file, R_OK) != 0);
}

static int log_likelihood(void *self, const graft_batch *batch, double *result) {
  for (size_t j = 0; j < batch->samples; ++j) {
    const double x = batch->x[j * batch->parameters];
    result[j] = fabs(x) > 1 ? -GSL_DBL_MAX : -50 * x * x - log(0.1 * sqrt(2 * M_PI));
  }
  return misbehave(self, "likelihood");
}

static int predict(void *self, const graft_batch *batch, double *result) {
  const struct unruly *model = self;
  for (size_t j = 0; j < batch->samples; ++j)
    for (long i = 0; i < model->predictions; ++i)
      *result++ = (double)i + batch->x[j * batch->parameters];
  return misbehave(model, "predict");
}

const graft_model_interface *graft_plugin(void) {
  static const graft_model_interface functions = {.version = GRAFT_INTERFACE_VERSION,
                                                  .thread_safe = 1,
                                                  .setup = set_up,
                                                  .release = free,
                                                  .log_likelihood = log_likelihood,
                                                  .predict = predict};
  return &functions;
}
