/* What location.c and its CUDA twin, device.cu, share. */
#ifndef LOCATION_H
#define LOCATION_H

#include "arrivals.h"

#include <graft/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

struct location {
  struct picks on_host, on_device;
};

int location_prepare_device(void *self, char *message);
void location_release_device(struct location *self);
int location_device_log_likelihood(void *self, const graft_batch *batch, double *result);
int location_device_gradient(void *self, const graft_batch *batch, double *result);
int location_device_predict(void *self, const graft_batch *batch, double *result);

#ifdef __cplusplus
}
#endif
#endif
