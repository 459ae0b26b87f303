#include "joint.h"

#include "files.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

/* In metres. The stated noise is atmospheric delay plus a white part; the true one is larger. */
static const double delay_sd = 0.01, white_sd = 0.003, true_insar_scale = 1.8;
static const double true_ramp[ramp_parameters] = {0.03, -0.05, 0.02};
static const double dip_slip_sd = 4, ramp_sd = 0.1, least_scale = 0.1, greatest_scale = 10;
static const double smoothing_length = 40;          /* in kilometres */
static const double delays_across_scene = 12;       /* correlation lengths */
static const double look[3] = {-0.11, -0.6, 0.792}; /* towards the satellite */

static void fill_green(gsl_matrix *green, size_t patches, size_t side) {
  for (size_t point = 0; point < side * side; ++point) {
    const size_t row = point / side;
    const double along = ((double)(point % side) + 0.5) / (double)side;
    const double across = ((double)row + 0.5) / (double)side;
    double *entries = gsl_matrix_ptr(green, point, 0);
    for (size_t patch = 0; patch < patches; ++patch) {
      const struct displacement u = thrust_displacement(patch, patches, along, across);
      for (size_t axis = 0; axis < 3; ++axis) {
        entries[patch] += look[axis] * u.strike_slip[axis];
        entries[patches + patch] += look[axis] * u.dip_slip[axis];
      }
    }
    entries[2 * patches] = 1;
    entries[2 * patches + 1] = 2 * along - 1;
    entries[2 * patches + 2] = 2 * across - 1;
  }
}

static size_t distance(size_t a, size_t b) { return a > b ? a - b : b - a; }

/* The delay's correlation falls by the same factor with each step along either axis. */
static void fill_covariance(gsl_matrix *covariance, size_t side, double neighbours) {
  gsl_vector *decay = gsl_vector_alloc(2 * side);
  for (size_t steps = 0; steps < decay->size; ++steps)
    decay->data[steps] = delay_sd * delay_sd * pow(neighbours, (double)steps);
  for (size_t i = 0; i < side * side; ++i) {
    double *entries = gsl_matrix_ptr(covariance, i, 0);
    for (size_t row = 0; row < side; ++row)
      for (size_t column = 0; column < side; ++column)
        entries[row * side + column] =
            decay->data[distance(i / side, row) + distance(i % side, column)];
    entries[i] += white_sd * white_sd;
  }
  gsl_vector_free(decay);
}

/* An autoregression along each axis gives just that covariance, with no factorisation. */
static void draw_noise(gsl_vector *noise, size_t side, double neighbours) {
  const double fresh = sqrt(1 - neighbours * neighbours);
  double *x = noise->data;
  gsl_rng *r = gsl_rng_alloc(gsl_rng_taus2);
  for (size_t i = 0; i < noise->size; ++i) {
    x[i] = gsl_ran_gaussian(r, delay_sd);
    if (i % side != 0)
      x[i] = neighbours * x[i - 1] + fresh * x[i];
  }
  for (size_t i = side; i < noise->size; ++i)
    x[i] = neighbours * x[i - side] + fresh * x[i];
  for (size_t i = 0; i < noise->size; ++i)
    x[i] = true_insar_scale * (x[i] + gsl_ran_gaussian(r, white_sd));
  gsl_rng_free(r);
}

static gsl_matrix *alloc_smoothing(size_t patches, double sd) {
  gsl_matrix *covariance = gsl_matrix_alloc(patches, patches);
  for (size_t i = 0; i < patches; ++i)
    for (size_t j = 0; j < patches; ++j)
      gsl_matrix_set(covariance, i, j,
                     sd * sd * exp(-thrust_distance(i, j, patches) / smoothing_length));
  return covariance;
}

struct joint joint_alloc(size_t patches, size_t side) {
  const size_t points = side * side;
  const size_t columns = 2 * patches + ramp_parameters;
  const double neighbours = exp(-delays_across_scene / (double)side);
  const struct joint joint = {thrust_alloc(patches),
                              gsl_matrix_calloc(points, columns),
                              gsl_matrix_alloc(points, points),
                              gsl_vector_alloc(points),
                              alloc_smoothing(patches, STRIKE_SLIP_SD),
                              alloc_smoothing(patches, dip_slip_sd),
                              gsl_vector_alloc(2 * patches + joint_extra_parameters)};
  for (size_t i = 0; i < columns; ++i)
    joint.truth->data[i] =
        i < 2 * patches ? joint.thrust.true_slip->data[i] : true_ramp[i - 2 * patches];
  joint.truth->data[columns] = 1;
  joint.truth->data[columns + 1] = true_insar_scale;

  const gsl_vector_const_view causes = gsl_vector_const_subvector(joint.truth, 0, columns);
  fill_green(joint.green, patches, side);
  fill_covariance(joint.covariance, side, neighbours);
  draw_noise(joint.data, side, neighbours);
  gsl_blas_dgemv(CblasNoTrans, 1, joint.green, &causes.vector, 1, joint.data);
  return joint;
}

void joint_free(struct joint joint) {
  thrust_free(joint.thrust);
  gsl_matrix_free(joint.green);
  gsl_matrix_free(joint.covariance);
  gsl_vector_free(joint.data);
  gsl_matrix_free(joint.strike_smoothing);
  gsl_matrix_free(joint.dip_smoothing);
  gsl_vector_free(joint.truth);
}

/* Each data set's columns are the first of the parameters, so neither needs a list of them. */
graft_status joint_describe(struct joint joint, graft_model **model, graft_prior **prior) {
  const struct thrust thrust = joint.thrust;
  const size_t first_scale = joint.green->size2;
  gsl_vector *zeros = gsl_vector_calloc(thrust.patches);
  graft_model *gnss = NULL;
  graft_model *insar = NULL;
  const int failed =
      graft_model_alloc_linear_sd(&gnss, thrust.green, thrust.data, thrust.sd) ||
      graft_model_alloc_linear(&insar, joint.green, joint.data, joint.covariance) ||
      graft_model_alloc_joint(model, joint.truth->size) || graft_model_add(*model, gnss, NULL) ||
      graft_model_add(*model, insar, NULL) || graft_model_set_noise_scale(*model, 0, first_scale) ||
      graft_model_set_noise_scale(*model, 1, first_scale + 1) || graft_prior_alloc(prior) ||
      graft_prior_add_multivariate_normal(*prior, zeros, joint.strike_smoothing, NULL, NULL) ||
      graft_prior_add_multivariate_normal(*prior, zeros, joint.dip_smoothing, zeros, NULL) ||
      graft_prior_add_normal(*prior, ramp_parameters, 0, ramp_sd) ||
      graft_prior_add_log_uniform(*prior, 2, least_scale, greatest_scale);
  graft_model_free(gnss);
  graft_model_free(insar);
  gsl_vector_free(zeros);
  return failed ? graft_last_status() : GRAFT_SUCCESS;
}

static int write_problem(struct joint joint, const char *directory) {
  const size_t patches = joint.thrust.patches;
  const size_t points = joint.data->size;
  FILE *file = create_file(directory, "joint.toml");
  if (file == NULL)
    return -1;
  fprintf(file,
          "[[parameters]]\nname = \"strike_slip\"\ncount = %zu\n"
          "prior = { type = \"multivariate_normal\", mean = 0, "
          "covariance = \"strike_smoothing.txt\" }\n\n"
          "[[parameters]]\nname = \"dip_slip\"\ncount = %zu\n"
          "prior = { type = \"multivariate_normal\", mean = 0, "
          "covariance = \"dip_smoothing.txt\", low = 0 }\n\n"
          "[[parameters]]\nname = \"ramp\"\ncount = %d\n"
          "prior = { type = \"normal\", mean = 0, sd = %g }\n\n",
          patches, patches, ramp_parameters, ramp_sd);
  for (int k = 0; k < 2; ++k)
    fprintf(file,
            "[[parameters]]\nname = \"%s_scale\"\n"
            "prior = { type = \"log_uniform\", low = %g, high = %g }\n\n",
            k == 0 ? "gnss" : "insar", least_scale, greatest_scale);
  fprintf(file,
          "[[datasets]]\nname = \"gnss\"\nparameters = [\"strike_slip\", \"dip_slip\"]\n"
          "green = \"green.txt\"\ndata = \"data.txt\"\nsigma = \"sigma.txt\"\n"
          "noise_scale = \"gnss_scale\"\n\n"
          "[[datasets]]\nname = \"insar\"\nparameters = [\"strike_slip\", \"dip_slip\", \"ramp\"]\n"
          "green = { file = \"insar_green.bin\", shape = [%zu, %zu], type = \"float64\" }\n"
          "data = \"insar_data.txt\"\n"
          "covariance = { file = \"insar_cd.bin\", shape = [%zu, %zu], type = \"float64\" }\n"
          "noise_scale = \"insar_scale\"\n",
          points, joint.green->size2, points, points);
  return finish_file(file);
}

int joint_write(struct joint joint, const char *directory) {
  if (thrust_write(joint.thrust, directory) != 0 ||
      write_raw_matrix(directory, "insar_green.bin", joint.green) != 0 ||
      write_raw_matrix(directory, "insar_cd.bin", joint.covariance) != 0 ||
      write_text_vector(directory, "insar_data.txt", joint.data) != 0 ||
      write_text_matrix(directory, "strike_smoothing.txt", joint.strike_smoothing) != 0 ||
      write_text_matrix(directory, "dip_smoothing.txt", joint.dip_smoothing) != 0)
    return -1;
  return write_problem(joint, directory);
}
