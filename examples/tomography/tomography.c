/* An adaptive-optics reconstructor. Sensors look at guide stars around a target, and R = C_tm
 * C_mm^+ estimates the slopes t towards the target from their slopes m. C_mm is singular, since
 * slopes add up to zero around every cell of the grid.
 *
 *   tomography [POINTS_ACROSS [GPU_MEBIBYTES]]
 *
 * It exits with 1 unless simulated atmospheres leave the residual variance that the covariances
 * predict. */
#include "atmosphere.h"

#include <graft/dense.h>
#include <graft/products.h>

#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STARS = 6, ATMOSPHERES = 100 };

static const double ring_radius = 20 * M_PI / (180 * 3600); /* 20 arcseconds */

static void check(graft_status status) {
  if (status != GRAFT_SUCCESS) {
    fprintf(stderr, "tomography: %s\n", graft_last_error());
    exit(1);
  }
}

static long whole_number(const char *name, const char *text, long least, long most) {
  char *end = NULL;
  const long value = strtol(text, &end, 10);
  if (end == text || *end != '\0' || value < least || value > most) {
    fprintf(stderr, "tomography: %s is \"%s\", expected %ld to %ld\n", name, text, least, most);
    exit(2);
  }
  return value;
}

/* Block (a, b), for all b below `columns`, between the sensors that look in these directions. */
static void fill_blocks(const struct sensor *sensor, const struct direction *directions, size_t a,
                        size_t columns, gsl_matrix *c, size_t top) {
  for (size_t b = 0; b < columns; ++b) {
    gsl_matrix_view block =
        gsl_matrix_submatrix(c, top, b * sensor->count, sensor->count, sensor->count);
    fill_covariance(sensor, directions[a], directions[b], &block.matrix);
  }
}

/* The mean of the diagonal of a b^T. */
static double mean_product(const gsl_matrix *a, const gsl_matrix *b) {
  double sum = 0;
  for (size_t i = 0; i < a->size1; ++i)
    for (size_t j = 0; j < a->size2; ++j)
      sum += a->data[i * a->tda + j] * b->data[i * b->tda + j];
  return sum / (double)a->size1;
}

/* The mean of (t - R m)^2 in each of some simulated atmospheres. */
static void simulate(const struct sensor *sensor, const struct direction *directions,
                     const gsl_matrix *r, const graft_product_options *options, double *variances) {
  gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
  gsl_matrix *slopes = gsl_matrix_alloc(ATMOSPHERES, r->size2 + r->size1);
  for (size_t k = 0; k < ATMOSPHERES; ++k)
    simulate_slopes(sensor, directions, STARS + 1, rng, gsl_matrix_ptr(slopes, k, 0));
  gsl_matrix_view m = gsl_matrix_submatrix(slopes, 0, 0, ATMOSPHERES, r->size2);
  gsl_matrix_view t = gsl_matrix_submatrix(slopes, 0, r->size2, ATMOSPHERES, r->size1);
  check(graft_dgemm(CblasNoTrans, CblasTrans, -1, &m.matrix, r, 1, &t.matrix, options));
  for (size_t k = 0; k < ATMOSPHERES; ++k)
    variances[k] =
        gsl_stats_tss_m(gsl_matrix_ptr(&t.matrix, k, 0), 1, r->size1, 0) / (double)r->size1;
  gsl_matrix_free(slopes);
  gsl_rng_free(rng);
}

int main(int argc, char **argv) {
  const long across = argc > 1 ? whole_number("POINTS_ACROSS", argv[1], 3, 80) : 12;
  const size_t mebibytes = argc > 2 ? whole_number("GPU_MEBIBYTES", argv[2], 1, 1L << 30) : 0;
  graft_product_options *options = NULL;
  check(graft_product_options_alloc(&options));
  check(graft_product_options_set_memory_limit(options, mebibytes << 20));

  struct direction directions[STARS + 1] = {{0, 0}}; /* the target is last, and on the axis */
  for (int k = 0; k < STARS; ++k)
    directions[k] = (struct direction){ring_radius * cos(2 * M_PI * k / STARS),
                                       ring_radius * sin(2 * M_PI * k / STARS)};
  const struct sensor sensor = make_sensor((int)across);
  const size_t targets = sensor.count, n = STARS * sensor.count;
  gsl_matrix *c_mm = gsl_matrix_calloc(n, n), *c_t = gsl_matrix_alloc(targets, n + targets),
             *r = gsl_matrix_alloc(targets, n);
  for (size_t a = 0; a < STARS; ++a)
    fill_blocks(&sensor, directions, a, a + 1, c_mm, a * sensor.count);
  fill_blocks(&sensor, directions, STARS, STARS + 1, c_t, 0);
  const gsl_matrix_view c_tm = gsl_matrix_submatrix(c_t, 0, 0, targets, n);

  size_t rank = 0;
  const time_t start = time(NULL);
  check(graft_pseudo_invert(c_mm, 1e-10, c_mm, &rank));
  check(graft_dgemm(CblasNoTrans, CblasNoTrans, 1, &c_tm.matrix, c_mm, 0, r, options));
  printf("%zu slopes, rank %zu, reconstructor in %.0f s\n", n, rank, difftime(time(NULL), start));

  double variances[ATMOSPHERES];
  simulate(&sensor, directions, r, options, variances);
  /* All slopes have one variance. The residual's covariance is C_tt - R C_tm^T. */
  const double before = gsl_matrix_get(c_t, 0, n),
               predicted = before - mean_product(r, &c_tm.matrix);
  const double simulated = gsl_stats_mean(variances, 1, ATMOSPHERES),
               error = gsl_stats_sd(variances, 1, ATMOSPHERES) / sqrt(ATMOSPHERES);
  printf(
      "variance of a slope, in rad^2: %.2f uncorrected, %.3f predicted, %.3f +- %.3f simulated\n",
      before, predicted, simulated, error);
  /* A sensor cannot see a constant phase. */
  const int is_right = rank == STARS * (sensor.points - 1) &&
                       fabs(simulated - predicted) < 4 * error && error < 0.1 * predicted;
  puts(is_right ? "the rank and the residual variance are as predicted" : "THE CHECK FAILED");

  gsl_matrix_free(r);
  gsl_matrix_free(c_t);
  gsl_matrix_free(c_mm);
  free(sensor.slopes);
  graft_product_options_free(options);
  return !is_right;
}
