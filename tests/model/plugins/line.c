/* A straight line through points, as a plugin that uses every accessor. */
#include <graft/plugin.h>

#include <gsl/gsl_math.h>
#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

struct line {
  const gsl_matrix *points; /* x, y */
  const gsl_vector *sd;
  size_t offset, slope;
  double slope_sd, steepest; /* the likelihood is NaN above the steepest slope */
  long calls_left;
};

/* The heights and their sds, or else the key "observed" without sds. */
static int hand_over_data(graft_setup *setup, const struct line *line) {
  const gsl_vector_const_view heights = gsl_matrix_const_column(line->points, 1);
  const gsl_vector *other = NULL;
  if (!setup->has(setup, "observed"))
    return setup->observed(setup, &heights.vector, line->sd);
  return setup->vector(setup, "observed", 0, &other) || setup->observed(setup, other, NULL);
}

static int set_up(graft_setup *setup, void **self) {
  struct line *line = *self = calloc(1, sizeof *line);
  const char *units = "m";
  const char *notes = NULL;
  size_t count = 0;
  int predicts = 1;
  line->calls_left = -1;
  line->steepest = INFINITY;
  if (setup->block(setup, "offset", &line->offset, &count) ||
      setup->block(setup, "slope", &line->slope, &count) ||
      setup->matrix(setup, "points", 0, 2, &line->points) ||
      setup->vector(setup, "sigma", line->points->size1, &line->sd) ||
      (setup->has(setup, "slope_sd") && setup->number(setup, "slope_sd", &line->slope_sd)) ||
      (setup->has(setup, "steepest") && setup->number(setup, "steepest", &line->steepest)) ||
      (setup->has(setup, "calls") && setup->integer(setup, "calls", 0, 99, &line->calls_left)) ||
      (setup->has(setup, "predicts") && setup->boolean(setup, "predicts", &predicts)) ||
      (setup->has(setup, "units") && setup->text(setup, "units", &units)) ||
      (setup->has(setup, "notes") && setup->path(setup, "notes", &notes)))
    return 1;
  if (strcmp(units, "m") != 0)
    return setup->refuse(setup, "units", "only metres will do");
  if (notes != NULL)
    return setup->refuse(setup, NULL, notes);
  setup->predictions = predicts ? line->points->size1 : 0;
  return hand_over_data(setup, line);
}

static double height(const struct line *line, const double *x, size_t i) {
  return x[line->offset] + x[line->slope] * gsl_matrix_get(line->points, i, 0);
}

static int log_likelihood(void *self, const graft_batch *batch, double *result) {
  struct line *line = self;
  if (line->calls_left-- == 0)
    return graft_fatal(batch->message, "the licence has run out");
  for (size_t j = 0; j < batch->samples; ++j) {
    result[j] = batch->x[j * batch->parameters + line->slope] > line->steepest ? NAN : 0;
    for (size_t i = 0; i < line->points->size1; ++i) {
      const double sd = gsl_vector_get(line->sd, i);
      const double miss =
          height(line, batch->x + j * batch->parameters, i) - gsl_matrix_get(line->points, i, 1);
      result[j] -= gsl_pow_2(miss / sd) / 2 + log(sd * sqrt(2 * M_PI));
    }
  }
  return 0;
}

static int predict(void *self, const graft_batch *batch, double *result) {
  const struct line *line = self;
  if (getenv("LINE_CANNOT_PREDICT") != NULL)
    return graft_fatal(batch->message, "the future is dark");
  for (size_t j = 0; j < batch->samples; ++j)
    for (size_t i = 0; i < line->points->size1; ++i)
      *result++ = height(line, batch->x + j * batch->parameters, i);
  return 0;
}

static int draw_prior(void *self, const gsl_rng *r, gsl_vector *x, char *message) {
  const struct line *line = self;
  if (line->slope_sd <= 0)
    return graft_fatal(message, "slope_sd is not set");
  const double sd = line->slope_sd * (getenv("LINE_DRAWS_WIDER") != NULL ? 3 : 1);
  gsl_vector_set(x, line->slope, gsl_ran_gaussian(r, sd));
  return 0;
}

static int log_prior(void *self, const graft_batch *batch, double *result) {
  const struct line *line = self;
  const double sd = line->slope_sd * (getenv("LINE_HAS_A_NEW_PRIOR") != NULL ? 0.1 : 1);
  for (size_t j = 0; j < batch->samples; ++j)
    result[j] = -gsl_pow_2(batch->x[j * batch->parameters + line->slope] / sd) / 2;
  return 0;
}

const graft_model_interface *graft_plugin(void) {
  static graft_model_interface functions = {.setup = set_up,
                                            .release = free,
                                            .log_likelihood = log_likelihood,
                                            .predict = predict,
                                            .draw_prior = draw_prior,
                                            .log_prior = log_prior};
  functions.version = GRAFT_INTERFACE_VERSION + (getenv("LINE_FROM_THE_FUTURE") != NULL);
  return &functions;
}
