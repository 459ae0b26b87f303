#include "atmosphere.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_sf_bessel.h>

#include <stdlib.h>
#include <string.h>

enum { LAYERS = 3, WAVES_PER_LAYER = 40 };

/* In metres: the grid's step, Fried's parameter, the outer scale and the layers' heights. */
static const double spacing = 0.5, fried = 0.15, outer_scale = 25;
static const double heights[LAYERS] = {0, 4000, 10000}, strengths[LAYERS] = {0.6, 0.25, 0.15};

/* The phase's spectrum is this times (f^2 + 1 / outer_scale^2)^(-11/6). */
static double spectrum_scale(void) {
  return pow(tgamma(11.0 / 6), 2) / (2 * pow(M_PI, 11.0 / 3)) * pow(4.8 * tgamma(1.2), 5.0 / 6) *
         pow(fried, -5.0 / 3);
}

/* The spectrum's Fourier transform. */
static double phase_covariance(double x, double y) {
  const double variance = 1.2 * M_PI * spectrum_scale() * pow(outer_scale, 5.0 / 3);
  const double u = 2 * M_PI * hypot(x, y) / outer_scale;
  return u < 1e-12 ? variance
                   : variance * pow(2, 1.0 / 6) / tgamma(5.0 / 6) * pow(u, 5.0 / 6) * exp(-u) *
                         gsl_sf_bessel_Knu_scaled(5.0 / 6, u);
}

static int is_in_pupil(int across, int i, int j) {
  return hypot(i - (across - 1) / 2.0, j - (across - 1) / 2.0) <= across / 2.0;
}

struct sensor make_sensor(int across) {
  struct sensor sensor = {across, 0, 0, calloc(2 * (size_t)across * across, sizeof(struct slope))};
  for (int i = 0; sensor.slopes != NULL && i < across; ++i)
    for (int j = 0; j < across; ++j) {
      sensor.points += is_in_pupil(across, i, j);
      for (int axis = 0; axis < 2; ++axis)
        if (is_in_pupil(across, i, j) && is_in_pupil(across, i + 1 - axis, j + axis))
          sensor.slopes[sensor.count++] = (struct slope){i, j, axis};
    }
  return sensor;
}

void fill_covariance(const struct sensor *sensor, struct direction a, struct direction b,
                     gsl_matrix *covariance) {
  /* That of two phases depends on their offset alone. */
  const int reach = sensor->across, width = 2 * reach + 1;
  gsl_matrix *table = gsl_matrix_calloc(width, width);
  double *centre = gsl_matrix_ptr(table, reach, reach);
  for (int i = -reach; i <= reach; ++i)
    for (int j = -reach; j <= reach; ++j)
      for (int layer = 0; layer < LAYERS; ++layer)
        centre[i * width + j] +=
            strengths[layer] * phase_covariance(i * spacing + heights[layer] * (a.x - b.x),
                                                j * spacing + heights[layer] * (a.y - b.y));

  for (size_t row = 0; row < sensor->count; ++row) {
    double *entries = gsl_matrix_ptr(covariance, row, 0);
    for (size_t column = 0; column < sensor->count; ++column) {
      const struct slope s = sensor->slopes[row], t = sensor->slopes[column];
      const int offset = (s.i - t.i) * width + s.j - t.j, s_step = s.axis ? 1 : width,
                t_step = t.axis ? 1 : width;
      entries[column] = centre[offset + s_step - t_step] - centre[offset + s_step] -
                        centre[offset - t_step] + centre[offset];
    }
  }
  gsl_matrix_free(table);
}

/* A sum of plane waves. Their frequencies are uniform in the logarithm, and their amplitudes make
 * up for that, so the sum has the spectrum on average. */
void simulate_slopes(const struct sensor *sensor, const struct direction *directions, size_t count,
                     gsl_rng *rng, double *slopes) {
  const double lowest = 0.1 / outer_scale, span = log(100 / spacing / lowest);
  memset(slopes, 0, count * sensor->count * sizeof *slopes);
  for (int wave = 0; wave < LAYERS * WAVES_PER_LAYER; ++wave) {
    const int layer = wave % LAYERS, band = wave / LAYERS;
    const double f = lowest * exp(span * (band + gsl_rng_uniform(rng)) / WAVES_PER_LAYER);
    const double angle = 2 * M_PI * gsl_rng_uniform(rng), start = 2 * M_PI * gsl_rng_uniform(rng);
    const double power = strengths[layer] * spectrum_scale() *
                         pow(f * f + 1 / (outer_scale * outer_scale), -11.0 / 6);
    const double amplitude = sqrt(2 * power * 2 * M_PI * f * f * span / WAVES_PER_LAYER);
    const double k[2] = {2 * M_PI * f * cos(angle), 2 * M_PI * f * sin(angle)};
    /* sin(p + d) - sin(p) = 2 sin(d / 2) cos(p + d / 2) */
    const double gain[2] = {2 * amplitude * sin(k[0] * spacing / 2),
                            2 * amplitude * sin(k[1] * spacing / 2)};
    for (size_t d = 0; d < count; ++d) {
      const double phase =
          start + heights[layer] * (k[0] * directions[d].x + k[1] * directions[d].y);
      for (size_t m = 0; m < sensor->count; ++m) {
        const struct slope s = sensor->slopes[m];
        slopes[d * sensor->count + m] +=
            gain[s.axis] * cos(phase + spacing * (k[0] * s.i + k[1] * s.j + k[s.axis] / 2));
      }
    }
  }
}
