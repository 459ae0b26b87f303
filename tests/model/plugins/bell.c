/* A normalised Gaussian likelihood with sd 0.1, for runs that are slow, fail or are stopped. The
 * environment steers it, so that ranks and restarts can differ while the problem stays the same:
 *
 *   BELL_SECONDS  what an evaluation takes
 *   BELL_NOISE    the size of an error that no two evaluations share
 *   BELL_CENTRE   of every parameter, in place of 0
 *   BELL_CONSTANT is added to the log likelihood
 *   BELL_EDGE     above which the first parameter is ruled out
 *   BELL_FAILURES the period of the evaluations that give NaN
 *   BELL_AFTER    the evaluations after which it raises BELL_SIGNAL, or fails if that is not set */
#define _POSIX_C_SOURCE 199309L /* NOLINT: for clock_gettime */
#include <graft/plugin.h>

#include <gsl/gsl_math.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

struct bell {
  double seconds, noise, centre, constant, edge, failures, after, evaluations;
  int signal;
};

static double variable(const char *name, double otherwise) {
  const char *text = getenv(name);
  return text != NULL ? strtod(text, NULL) : otherwise;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int set_up(graft_setup *setup, void **self) {
  struct bell *bell = *self = malloc(sizeof *bell);
  *bell = (struct bell){variable("BELL_SECONDS", 0),      variable("BELL_NOISE", 0),
                        variable("BELL_CENTRE", 0),       variable("BELL_CONSTANT", 0),
                        variable("BELL_EDGE", INFINITY),  variable("BELL_FAILURES", INFINITY),
                        variable("BELL_AFTER", INFINITY), 0,
                        (int)variable("BELL_SIGNAL", 0)};
  return bell->after < 0 ? setup->refuse(setup, NULL, "the bell is cracked") : 0;
}

static int log_likelihood(void *self, const graft_batch *batch, double *result) {
  struct bell *bell = self;
  const double end = now() + bell->seconds * (double)batch->samples;
  const double *x = batch->x;
  for (size_t j = 0; j < batch->samples; ++j) {
    const double call = bell->evaluations + (double)j;
    result[j] = fmod(call + 1, bell->failures) == 0 ? NAN
                : *x > bell->edge                   ? -INFINITY
                                                    : bell->constant + bell->noise * sin(call);
    for (size_t i = 0; i < batch->parameters; ++i)
      result[j] -= gsl_pow_2((*x++ - bell->centre) / 0.1) / 2 + log(0.1 * sqrt(2 * M_PI));
  }
  while (now() < end)
    continue;
  bell->evaluations += (double)batch->samples;
  if (bell->evaluations <= bell->after)
    return 0;
  bell->after = INFINITY;
  return bell->signal != 0 ? raise(bell->signal)
                           : graft_fatal(batch->message, "the bell has burst");
}

const graft_model_interface *graft_plugin(void) {
  static const graft_model_interface functions = {.version = GRAFT_INTERFACE_VERSION,
                                                  .setup = set_up,
                                                  .release = free,
                                                  .log_likelihood = log_likelihood};
  return &functions;
}
