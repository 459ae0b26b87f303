/* Status codes, and the cause of the calling thread's last failure. */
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

const char *graft_status_string(int status);

/* The outcome of this thread's last call that can fail. The message is "" after a success, and is
 * valid until the thread's next such call. */
graft_status graft_last_status(void);
const char *graft_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
