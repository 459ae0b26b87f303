/* Status codes, and the cause of the calling thread's last failure.
 *
 * Each function's comment names the statuses that are its own. Any function that returns a
 * graft_status may also give these:
 *
 *   GRAFT_SUCCESS           it did what was asked
 *   GRAFT_INVALID_ARGUMENT  a pointer is NULL where its comment does not allow that, or a GSL
 *                           matrix or vector is empty or has too short a stride
 *   GRAFT_NO_MEMORY         the host or the GPU has too little memory
 *   GRAFT_INTERNAL_ERROR    a fault in Graft, a failed MPI call, or a foreign exception
 *
 * One that computes, or that places data on a device, may give these too:
 *
 *   GRAFT_INVALID_ARGUMENT  an environment variable that it reads, such as GRAFT_DEVICE, is wrong
 *   GRAFT_NO_GPU            there is no GPU, and the device setting is "gpu", or "auto" in a CUDA
 *                           build; or a _device function has no GPU, or the setting is "cpu"
 *   GRAFT_GPU_FAILURE       a CUDA call failed
 *
 * A function that makes an object writes its handle through a pointer, or NULL after a failure. The
 * caller owns the object, and gives it to the _free function of its type. */
#ifndef GRAFT_STATUS_H
#define GRAFT_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Values never change; new ones join at the end. */
#define GRAFT_STATUS_LIST(X)                                                                       \
  X(GRAFT_SUCCESS, 0, "success")                                                                   \
  X(GRAFT_INVALID_ARGUMENT, 1, "invalid argument")                                                 \
  X(GRAFT_RELATIVE_RESIDUAL, 2, "a relative residual exceeds 1e-6")                                \
  X(GRAFT_ABSOLUTE_RESIDUAL, 3, "an absolute residual exceeds 1e-6")                               \
  X(GRAFT_SINGULAR, 4, "singular matrix")                                                          \
  X(GRAFT_SHAPE_MISMATCH, 5, "mismatched shapes")                                                  \
  X(GRAFT_NOT_FINITE, 6, "NaN or infinite input")                                                  \
  X(GRAFT_NOT_POSITIVE_DEFINITE, 7, "matrix is not symmetric positive definite")                   \
  X(GRAFT_NO_MEMORY, 8, "out of memory")                                                           \
  X(GRAFT_NO_GPU, 9, "no usable GPU")                                                              \
  X(GRAFT_GPU_FAILURE, 10, "a CUDA call failed")                                                   \
  X(GRAFT_NUMERICAL_FAILURE, 11, "the computation broke down")                                     \
  X(GRAFT_INCOMPLETE, 12, "the run has not finished")                                              \
  X(GRAFT_NOT_CONVERGED, 13, "the run finished but did not converge")                              \
  X(GRAFT_INTERNAL_ERROR, 14, "internal error")                                                    \
  X(GRAFT_MODEL_FAILURE, 15, "the model ended the run")                                            \
  X(GRAFT_STAGNATION, 16, "the residual has stopped falling")                                      \
  X(GRAFT_BREAKDOWN, 17, "the iteration broke down")                                               \
  X(GRAFT_INACCURATE, 18, "the result's estimated error is too large")

#define GRAFT_STATUS_ENUMERATOR(name, value, text) name = (value),
typedef enum graft_status { GRAFT_STATUS_LIST(GRAFT_STATUS_ENUMERATOR) } graft_status;
#undef GRAFT_STATUS_ENUMERATOR

/* A few words for status, in static storage. A number that is no code gives "unknown status". */
const char *graft_status_string(int status);

/* The outcome of this thread's last call that can fail, or GRAFT_SUCCESS before the first. */
graft_status graft_last_status(void);

/* The cause of graft_last_status() in words, never NULL. The message is "" after a success, and is
 * valid until the thread's next call that can fail. */
const char *graft_last_error(void);

/* Graft prints the cause of its first GRAFT_NO_GPU to standard error, since old callers ignore
 * codes. A program that reports errors itself turns that off, for all threads, with a quiet other
 * than 0. */
void graft_set_quiet(int quiet);

#ifdef __cplusplus
}
#endif
#endif
