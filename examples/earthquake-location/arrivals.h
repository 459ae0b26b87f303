/* The physics of one sample, for the host and the device: waves run straight from the hypocentre at
 * constant speeds, and their picked arrival times have independent normal errors. */
#ifndef ARRIVALS_H
#define ARRIVALS_H

#include <math.h>
#include <stddef.h>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

/* A sample is the hypocentre's east, north and depth (km), then the origin time (s). */
enum { AXES = 3, ORIGIN_TIME = 3, PARAMETERS = 4 };

struct pick {
  double station[AXES], velocity, time, sigma;
};

struct picks {
  size_t count;
  struct pick *list;
  double log_normaliser; /* -sum of log(sigma sqrt(2 pi)) */
};

static inline HOST_DEVICE double distance(const struct pick *pick, const double *x) {
  double sum = 0;
  for (int axis = 0; axis < AXES; ++axis)
    sum += (x[axis] - pick->station[axis]) * (x[axis] - pick->station[axis]);
  return sqrt(sum);
}

static inline HOST_DEVICE double arrival(const struct pick *pick, const double *x) {
  return x[ORIGIN_TIME] + distance(pick, x) / pick->velocity;
}

static inline HOST_DEVICE void predict_arrivals(struct picks picks, const double *x,
                                                double *times) {
  for (size_t k = 0; k < picks.count; ++k)
    times[k] = arrival(&picks.list[k], x);
}

static inline HOST_DEVICE double arrivals_log_likelihood(struct picks picks, const double *x) {
  double misfit = 0;
  for (const struct pick *pick = picks.list; pick < picks.list + picks.count; ++pick) {
    const double residual = (pick->time - arrival(pick, x)) / pick->sigma;
    misfit += residual * residual;
  }
  return picks.log_normaliser - misfit / 2;
}

/* The sum of (time - arrival) / sigma^2 times the arrival's gradient. */
static inline HOST_DEVICE void arrivals_gradient(struct picks picks, const double *x,
                                                 double *gradient) {
  for (int i = 0; i < PARAMETERS; ++i)
    gradient[i] = 0;
  for (const struct pick *pick = picks.list; pick < picks.list + picks.count; ++pick) {
    const double pull = (pick->time - arrival(pick, x)) / (pick->sigma * pick->sigma);
    const double pull_per_km = pull / (pick->velocity * distance(pick, x));
    for (int axis = 0; axis < AXES; ++axis)
      gradient[axis] += pull_per_km * (x[axis] - pick->station[axis]);
    gradient[ORIGIN_TIME] += pull;
  }
}

#endif
