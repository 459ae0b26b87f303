/* A model: the likelihood of the data given the parameters. */
#ifndef GRAFT_MODEL_H
#define GRAFT_MODEL_H

#include <graft/status.h>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_model graft_model;

/* data = green * parameters + Gaussian noise, with a full covariance or with one standard deviation
 * per observation. green is observations x parameters. The model keeps no reference to them. */
graft_status graft_model_alloc_linear(graft_model **model, const gsl_matrix *green,
                                      const gsl_vector *data, const gsl_matrix *covariance);
graft_status graft_model_alloc_linear_sd(graft_model **model, const gsl_matrix *green,
                                         const gsl_vector *data, const gsl_vector *sd);
void graft_model_free(graft_model *model);

#ifdef __cplusplus
}
#endif
#endif
