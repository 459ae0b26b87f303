/* A plugin that locates an earthquake from the arrival times of its P and S waves. Define WITH_CUDA
 * when device.cu is linked too. */
#include "location.h"

#include <gsl/gsl_math.h>
#include <stdlib.h>

static int set_up(graft_setup *setup, void **self) {
  const gsl_matrix *table = NULL;
  if (setup->parameters != PARAMETERS)
    return setup->refuse(setup, NULL, "expected 4 parameters: east, north, depth and origin time");
  if (setup->matrix(setup, "picks", 0, 6, &table) != 0)
    return 1;

  struct location *location = calloc(1, sizeof *location);
  *self = location; /* from here on, Graft calls release whatever happens */
  if (location == NULL)
    return setup->refuse(setup, NULL, "out of memory");
  struct picks *picks = &location->on_host;
  picks->count = table->size1;
  picks->list = malloc(picks->count * sizeof *picks->list);
  if (picks->list == NULL)
    return setup->refuse(setup, NULL, "out of memory");

  for (size_t k = 0; k < picks->count; ++k) {
    const double *row = gsl_matrix_const_ptr(table, k, 0);
    const struct pick pick = {{row[0], row[1], row[2]}, row[3], row[4], row[5]};
    if (pick.velocity <= 0 || pick.sigma <= 0)
      return setup->refuse(setup, "picks", "every velocity and sigma must be positive");
    picks->list[k] = pick;
    picks->log_normaliser -= log(pick.sigma * sqrt(2 * M_PI));
  }
  const gsl_vector_const_view times = gsl_matrix_const_column(table, 4);
  const gsl_vector_const_view sigmas = gsl_matrix_const_column(table, 5);
  setup->predictions = picks->count;
  return setup->observed(setup, &times.vector, &sigmas.vector);
}

static void release(void *self) {
  struct location *location = self;
#ifdef WITH_CUDA
  location_release_device(location);
#endif
  free(location->on_host.list);
  free(location);
}

static int log_likelihood(void *self, const graft_batch *batch, double *result) {
  const struct location *location = self;
  for (size_t j = 0; j < batch->samples; ++j)
    result[j] = arrivals_log_likelihood(location->on_host, batch->x + j * PARAMETERS);
  return 0;
}

static int gradient(void *self, const graft_batch *batch, double *result) {
  const struct location *location = self;
  for (size_t j = 0; j < batch->samples; ++j)
    arrivals_gradient(location->on_host, batch->x + j * PARAMETERS, result + j * PARAMETERS);
  return 0;
}

static int predict(void *self, const graft_batch *batch, double *result) {
  const struct picks picks = ((const struct location *)self)->on_host;
  for (size_t j = 0; j < batch->samples; ++j)
    predict_arrivals(picks, batch->x + j * PARAMETERS, result + j * picks.count);
  return 0;
}

const graft_model_interface *graft_plugin(void) {
  static const graft_model_interface model = {
      .version = GRAFT_INTERFACE_VERSION,
      .thread_safe = 1,
      .setup = set_up,
      .release = release,
      .log_likelihood = log_likelihood,
      .gradient = gradient,
      .predict = predict,
#ifdef WITH_CUDA
      .prepare_device = location_prepare_device,
      .device_log_likelihood = location_device_log_likelihood,
      .device_gradient = location_device_gradient,
      .device_predict = location_device_predict,
#endif
  };
  return &model;
}
