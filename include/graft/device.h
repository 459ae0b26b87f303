/* Where calls run, and what this build has. */
#ifndef GRAFT_DEVICE_H
#define GRAFT_DEVICE_H

#include <graft/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* device is "auto", "cpu" or "gpu", in either case of letters, and holds for all threads in place
 * of the variable GRAFT_DEVICE. NULL returns the choice to that variable. Any other name gives
 * GRAFT_INVALID_ARGUMENT. No GPU is looked for until a later call needs one. */
graft_status graft_set_device(const char *device);

/* Writes the setting that holds to device: "auto", "cpu" or "gpu", in static storage. It looks for
 * no GPU. GRAFT_INVALID_ARGUMENT means that GRAFT_DEVICE decides, and has another value. */
graft_status graft_get_device(const char **device);

/* Gives GRAFT_NO_GPU now if the first computation would, so that a job can fail at its start. With
 * the setting "gpu", the rank's GPU becomes the calling thread's current one. */
graft_status graft_check_device(void);

/* "MAJOR.MINOR.PATCH" of the library that is running, in static storage. */
const char *graft_version(void);

/* The version, compiler, GSL, BLAS kernel and CUDA architectures, as text for people in "topic:
 * value" lines. It is valid until the thread calls this function again. On failure it returns
 * graft_last_error(). */
const char *graft_build_info(void);

/* The device setting, the visible GPUs and the crossovers, as text for people in "topic: value"
 * lines. It is valid until the thread calls this function again. On failure it returns
 * graft_last_error(). */
const char *graft_device_info(void);

#ifdef __cplusplus
}
#endif
#endif
