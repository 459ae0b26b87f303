/* The least that a plugin needs: a set-up and the log likelihood of one sample. */
#include <graft/plugin.h>

#include <gsl/gsl_math.h>
#include <math.h>

/* x is the hypocentre's east, north and depth, and the origin time. */
static double log_likelihood(const gsl_vector *x, void *self) {
  const gsl_matrix *picks = self;
  double sum = 0;
  for (size_t k = 0; k < picks->size1; ++k) {
    const double *pick = gsl_matrix_const_ptr(picks, k, 0);
    const double velocity = pick[3], time = pick[4], sigma = pick[5];
    double squared_distance = 0;
    for (size_t axis = 0; axis < 3; ++axis)
      squared_distance += pow(gsl_vector_get(x, axis) - pick[axis], 2);
    const double arrival = gsl_vector_get(x, 3) + sqrt(squared_distance) / velocity;
    sum -= pow((time - arrival) / sigma, 2) / 2 + log(sigma * sqrt(2 * M_PI));
  }
  return sum;
}

static int set_up(graft_setup *setup, void **self) {
  const gsl_matrix *picks = NULL;
  if (setup->parameters != 4)
    return setup->refuse(setup, NULL, "expected 4 parameters");
  if (setup->matrix(setup, "picks", 0, 6, &picks) != 0)
    return 1;
  *self = (void *)picks;
  return 0;
}

const graft_model_interface *graft_plugin(void) {
  static const graft_model_interface model = {
      .version = GRAFT_INTERFACE_VERSION, .setup = set_up, .sample_log_likelihood = log_likelihood};
  return &model;
}
