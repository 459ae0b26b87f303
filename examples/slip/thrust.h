/* A synthetic earthquake on a thrust fault, seen by three-component GNSS stations. */
#ifndef THRUST_H
#define THRUST_H

#include "okada.h"

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

/* The priors, in metres. Dip slip may hardly run backwards. */
#define STRIKE_SLIP_SD 0.5
#define DIP_SLIP_LOW (-0.1)
#define DIP_SLIP_HIGH 20.0

/* Parameters are the strike slip of every patch, then the dip slip of every patch. */
struct thrust {
  size_t patches;
  gsl_matrix *green;
  gsl_vector *true_slip, *data, *sd;
};

struct thrust thrust_alloc(size_t patches);
void thrust_free(struct thrust thrust);

/* Of a point of the scene, which reaches past the fault on every side. along and across are 0 to 1.
 */
struct displacement thrust_displacement(size_t index, size_t patches, double along, double across);
/* Between the centres of two patches, in kilometres. */
double thrust_distance(size_t a, size_t b, size_t patches);

/* Writes problem.toml, its arrays, true_slip.txt and patches.txt into the directory. Returns 0, or
 * -1 with errno set. */
int thrust_write(struct thrust thrust, const char *directory);

#endif
