/* Von Karman turbulence in layers above a telescope, as wavefront sensors see it. A sensor measures
 * slopes: the differences of phase, in radians, between neighbouring points of a square grid. */
#ifndef ATMOSPHERE_H
#define ATMOSPHERE_H

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_rng.h>

/* The slope from grid point (i, j) to (i + 1, j) if axis is 0, or to (i, j + 1). */
struct slope {
  int i, j, axis;
};

/* Every sensor has the same slopes, inside a round pupil that is `across` points wide. */
struct sensor {
  int across;
  size_t points, count;
  struct slope *slopes;
};

/* On the sky, in radians from the telescope's axis. */
struct direction {
  double x, y;
};

/* slopes is NULL if there is no memory. */
struct sensor make_sensor(int across);

/* Of the slopes towards a, by rows, with those towards b. */
void fill_covariance(const struct sensor *sensor, struct direction a, struct direction b,
                     gsl_matrix *covariance);

/* Draws one atmosphere from the spectrum, without the covariance, and gives its slopes towards each
 * direction in turn. */
void simulate_slopes(const struct sensor *sensor, const struct direction *directions, size_t count,
                     gsl_rng *rng, double *slopes);

#endif
