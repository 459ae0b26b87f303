#include "thrust.h"

#include "files.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* Lengths are in kilometres; slip and displacement, in metres. */
static const double fault_length = 200, fault_width = 100, top_depth = 5, dip = 15 * M_PI / 180;
static const double horizontal_noise = 0.005, vertical_noise = 0.015;
enum { stations_along = 13, stations_across = 9, stations = stations_along * stations_across };

/* A patch's extent, as shares of the fault along strike and up dip. */
struct patch {
  double along, up, length, width;
};

/* Patches are near square. Rows differ by at most one patch, so any count tiles the fault. */
static struct patch locate(size_t index, size_t patches) {
  size_t rows = (size_t)lround(sqrt((double)patches * fault_width / fault_length));
  for (size_t even = rows; 4 * even >= 3 * rows; --even)
    if (patches % even == 0) {
      rows = even;
      break;
    }
  const size_t row = ((index + 1) * rows - 1) / patches;
  const size_t first = row * patches / rows;
  const size_t in_row = (row + 1) * patches / rows - first;
  const struct patch patch = {(double)(index - first) / (double)in_row, (double)row / (double)rows,
                              1 / (double)in_row, 1 / (double)rows};
  return patch;
}

/* One asperity, with a little strike slip. */
static double asperity(struct patch patch) {
  const double along = (patch.along + patch.length / 2 - 0.45) / 0.25;
  const double up = (patch.up + patch.width / 2 - 0.55) / 0.35;
  return exp(-(along * along + up * up) / 2);
}

struct displacement thrust_displacement(size_t index, size_t patches, double along, double across) {
  const struct patch patch = locate(index, patches);
  const struct rectangle rectangle = {top_depth + (1 - patch.up) * fault_width * sin(dip), dip,
                                      patch.length * fault_length, patch.width * fault_width};
  return okada(rectangle, (-0.1 + 1.2 * along - patch.along) * fault_length,
               (-0.3 + 1.4 * across - patch.up) * fault_width * cos(dip));
}

double thrust_distance(size_t a, size_t b, size_t patches) {
  const struct patch from = locate(a, patches);
  const struct patch to = locate(b, patches);
  return hypot((to.along - from.along + (to.length - from.length) / 2) * fault_length,
               (to.up - from.up + (to.width - from.width) / 2) * fault_width);
}

/* Stations form a grid over the scene. */
static void fill_green(gsl_matrix *green, size_t index, size_t patches) {
  for (size_t station = 0; station < stations; ++station) {
    const size_t row = station / stations_along;
    const struct displacement u = thrust_displacement(
        index, patches, (double)(station % stations_along) / (stations_along - 1),
        (double)row / (stations_across - 1));
    for (size_t axis = 0; axis < 3; ++axis) {
      gsl_matrix_set(green, 3 * station + axis, index, u.strike_slip[axis]);
      gsl_matrix_set(green, 3 * station + axis, patches + index, u.dip_slip[axis]);
    }
  }
}

struct thrust thrust_alloc(size_t patches) {
  const size_t observations = 3 * (size_t)stations;
  const struct thrust thrust = {patches, gsl_matrix_alloc(observations, 2 * patches),
                                gsl_vector_alloc(2 * patches), gsl_vector_alloc(observations),
                                gsl_vector_alloc(observations)};
  for (size_t index = 0; index < patches; ++index) {
    fill_green(thrust.green, index, patches);
    gsl_vector_set(thrust.true_slip, index, 0.4 * asperity(locate(index, patches)));
    gsl_vector_set(thrust.true_slip, patches + index, 8 * asperity(locate(index, patches)));
  }

  gsl_rng *r = gsl_rng_alloc(gsl_rng_mt19937);
  for (size_t i = 0; i < observations; ++i) {
    const double sd = i % 3 == 2 ? vertical_noise : horizontal_noise;
    gsl_vector_set(thrust.sd, i, sd);
    gsl_vector_set(thrust.data, i, gsl_ran_gaussian(r, sd));
  }
  gsl_rng_free(r);
  gsl_blas_dgemv(CblasNoTrans, 1, thrust.green, thrust.true_slip, 1, thrust.data);
  return thrust;
}

void thrust_free(struct thrust thrust) {
  gsl_matrix_free(thrust.green);
  gsl_vector_free(thrust.true_slip);
  gsl_vector_free(thrust.data);
  gsl_vector_free(thrust.sd);
}

static int write_problem(const char *directory, size_t patches) {
  FILE *file = create_file(directory, "problem.toml");
  if (file == NULL)
    return -1;
  fprintf(file,
          "[model]\ntype = \"linear\"\n"
          "green = \"green.txt\"\ndata = \"data.txt\"\nsigma = \"sigma.txt\"\n\n"
          "[[parameters]]\nname = \"strike_slip\"\ncount = %zu\n"
          "prior = { type = \"normal\", mean = 0, sd = %g }\n\n"
          "[[parameters]]\nname = \"dip_slip\"\ncount = %zu\n"
          "prior = { type = \"uniform\", low = %g, high = %g }\n",
          patches, STRIKE_SLIP_SD, patches, DIP_SLIP_LOW, DIP_SLIP_HIGH);
  return finish_file(file);
}

static int write_patches(const char *directory, size_t patches) {
  FILE *file = create_file(directory, "patches.txt");
  if (file == NULL)
    return -1;
  fprintf(file, "# centre along strike, centre down dip, length, width (km)\n");
  for (size_t index = 0; index < patches; ++index) {
    const struct patch patch = locate(index, patches);
    fprintf(file, "%.10g %.10g %.10g %.10g\n", (patch.along + patch.length / 2) * fault_length,
            (1 - patch.up - patch.width / 2) * fault_width, patch.length * fault_length,
            patch.width * fault_width);
  }
  return finish_file(file);
}

int thrust_write(struct thrust thrust, const char *directory) {
  if (write_text_matrix(directory, "green.txt", thrust.green) != 0 ||
      write_text_vector(directory, "data.txt", thrust.data) != 0 ||
      write_text_vector(directory, "sigma.txt", thrust.sd) != 0 ||
      write_text_vector(directory, "true_slip.txt", thrust.true_slip) != 0 ||
      write_patches(directory, thrust.patches) != 0)
    return -1;
  return write_problem(directory, thrust.patches);
}
