/* What a model of your own gives Graft. The same interface is linked, through <graft/model.h> or
 * <graft/problem.h>, or loaded from a shared library that defines graft_plugin(). This header needs
 * no linking. */
#ifndef GRAFT_PLUGIN_H
#define GRAFT_PLUGIN_H

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_vector.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Structs grow only at their ends, and each growth raises this number. Graft takes any version up
 * to its own. */
#define GRAFT_INTERFACE_VERSION 1

/* ---- Evaluation */

enum { GRAFT_MESSAGE_SIZE = 512 };

/* Samples within the prior's bounds. For a device function, x and the result are device memory,
 * and the work is queued on the stream; it need not be waited for. */
typedef struct graft_batch {
  size_t samples, parameters;
  const double *x; /* sample j starts at x + j * parameters */
  void *stream;    /* a cudaStream_t, or NULL on the host */
  char *message;   /* host memory of GRAFT_MESSAGE_SIZE, for graft_fatal */
} graft_batch;

/* Writes one row of results for each sample, and returns 0. A sample whose evaluation failed gets
 * NaN, and is rejected and counted; one that is impossible gets -INFINITY. Any other return value
 * ends the run. */
typedef int (*graft_batch_fn)(void *self, const graft_batch *batch, double *result);

/* Copies text to message, cut to fit its GRAFT_MESSAGE_SIZE bytes, and returns 1, which ends the
 * run. Neither may be NULL. A callback says
 *
 *   return graft_fatal(batch->message, "the mesh is lost"); */
static inline int graft_fatal(char *message, const char *text) {
  snprintf(message, GRAFT_MESSAGE_SIZE, "%s", text);
  return 1;
}

/* ---- Set-up, from the model's table in a problem file */

typedef struct graft_setup graft_setup;

/* All but has return 0, or else 1 after noting the cause with its file and line; set-up should then
 * return 1 too. A key that set-up never asks for is reported as misspelt. */
struct graft_setup {
  size_t parameters;  /* of the model */
  size_t predictions; /* for set-up to fill in: the values that predict gives each sample */

  int (*has)(graft_setup *setup, const char *key);
  int (*number)(graft_setup *setup, const char *key, double *value);
  int (*integer)(graft_setup *setup, const char *key, long least, long most, long *value);
  int (*boolean)(graft_setup *setup, const char *key, int *value);
  /* Text and arrays stay valid until the model is released. */
  int (*text)(graft_setup *setup, const char *key, const char **value);
  /* The whole path of a file, which the problem file names relative to itself. */
  int (*path)(graft_setup *setup, const char *key, const char **value);
  /* From a file in any of Graft's formats, or a TOML array. A size of 0 stands for any. The values
   * are contiguous. One number will do for a vector of known size. */
  int (*matrix)(graft_setup *setup, const char *key, size_t rows, size_t columns,
                const gsl_matrix **value);
  int (*vector)(graft_setup *setup, const char *key, size_t size, const gsl_vector **value);
  /* Where a [[parameters]] block lies among the model's parameters. */
  int (*block)(graft_setup *setup, const char *name, size_t *first, size_t *count);
  /* Notes a cause of the model's own, at the line of key, which may be NULL. Returns 1. */
  int (*refuse)(graft_setup *setup, const char *key, const char *cause);
  /* Optional: the data that predict is compared with, and the sds of their noise or NULL. They are
   * copied into the result, for its data fit and plots. The likelihood stays the model's own. */
  int (*observed)(graft_setup *setup, const gsl_vector *data, const gsl_vector *sd);
};

/* ---- The model. Zero it, set version, and give one of the three log likelihoods or more. */

typedef struct graft_model_interface {
  int version;     /* GRAFT_INTERFACE_VERSION */
  int thread_safe; /* whether host functions may run at once, on different batches */

  /* Makes self, which the other functions are given. */
  int (*setup)(graft_setup *setup, void **self);
  /* Follows every set-up that left self other than NULL, even one that failed. */
  void (*release)(void *self);

  /* The evidence is right if the likelihood has its normalising constant. */
  double (*sample_log_likelihood)(const gsl_vector *x, void *self);
  graft_batch_fn log_likelihood; /* samples x 1 */
  graft_batch_fn gradient;       /* samples x parameters, of the log likelihood */
  graft_batch_fn predict;        /* samples x predictions */

  /* A run on a GPU prefers these. It calls prepare_device first, once, with its device current. */
  int (*prepare_device)(void *self, char *message);
  graft_batch_fn device_log_likelihood, device_gradient, device_predict;

  /* The prior of the blocks that leave theirs to the model. draw_prior fills in their entries of x,
   * which are NaN, and must not change the others, which have been drawn. log_prior is its density
   * up to a constant. */
  int (*draw_prior)(void *self, const gsl_rng *r, gsl_vector *x, char *message);
  graft_batch_fn log_prior, log_prior_gradient;
  graft_batch_fn device_log_prior, device_log_prior_gradient;
} graft_model_interface;

/* A plugin defines this, to return its model's functions. They stay the plugin's, and must outlive
 * the call, as a static struct does. */
__attribute__((visibility("default"))) const graft_model_interface *graft_plugin(void);

#ifdef __cplusplus
}
#endif
#endif
