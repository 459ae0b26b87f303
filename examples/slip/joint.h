/* The same earthquake, seen by GNSS and by an interferogram with correlated noise and an orbital
 * ramp. The slip is smooth and its dip component positive, and neither noise level is trusted. */
#ifndef JOINT_H
#define JOINT_H

#include "thrust.h"

#include <graft/model.h>
#include <graft/prior.h>

/* The parameters are the thrust's, then the ramp's, then the noise scales of GNSS and InSAR. */
enum { ramp_parameters = 3, joint_extra_parameters = ramp_parameters + 2 };

struct joint {
  struct thrust thrust;
  gsl_matrix *green, *covariance; /* of the interferogram */
  gsl_vector *data;
  gsl_matrix *strike_smoothing, *dip_smoothing; /* the prior's covariances */
  gsl_vector *truth;                            /* of all parameters */
};

/* The interferogram has side x side points. */
struct joint joint_alloc(size_t patches, size_t side);
void joint_free(struct joint joint);

/* The problem through the C API. The caller frees both, even after a failure. */
graft_status joint_describe(struct joint joint, graft_model **model, graft_prior **prior);
/* The same as joint.toml and its arrays, beside the thrust's. Returns 0, or -1 with errno set. */
int joint_write(struct joint joint, const char *directory);

#endif
