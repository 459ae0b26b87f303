/* Where calls run, and what this build has. */
#ifndef GRAFT_DEVICE_H
#define GRAFT_DEVICE_H

#include <graft/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* "auto", "cpu" or "gpu", for all threads, in place of the variable GRAFT_DEVICE. NULL returns the
 * choice to that variable. */
graft_status graft_set_device(const char *device);

/* "MAJOR.MINOR.PATCH" of the library that is running. */
const char *graft_version(void);

/* Text for people, in "topic: value" lines, valid until the thread calls the same function again.
 * The first tells the version, compiler, GSL, BLAS kernel and CUDA architectures; the second, the
 * device setting, the visible GPUs and the crossovers. On failure they return graft_last_error().
 */
const char *graft_build_info(void);
const char *graft_device_info(void);

#ifdef __cplusplus
}
#endif
#endif
