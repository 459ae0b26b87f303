/* Measures this machine, and stores the tuning files that later processes read. docs/tuning.md
 * describes the measurements and the files. Each function takes about 10 s, and needs the GPU and
 * the cores to itself.
 *
 * A progress function is called once before the first measurement, and again after each result,
 * with all that has been found so far. What it is shown is valid during the call. It returns 0 to
 * go on. Later releases may add members at the end of graft_dense_tuning and graft_kernel_tuning.
 */
#ifndef GRAFT_TUNE_H
#define GRAFT_TUNE_H

#include <graft/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The crossover of a call in which the GPU does not win at any size. */
#define GRAFT_CROSSOVER_NEVER 1000000

/* The rows from which the GPU is faster than one core, and than all the cores. */
typedef struct graft_crossover {
  const char *call; /* "solve", "invert", "solve_batch" or "invert_batch" */
  size_t one_core, all_cores;
} graft_crossover;

typedef struct graft_dense_tuning {
  const char *gpu;       /* its name, architecture and memory */
  const char *path;      /* of the file that will be stored */
  int cores;             /* that all_cores stands for */
  int held_blas_threads; /* 0, unless BLAS keeps this many threads whatever it is asked for */
  size_t count;
  const graft_crossover *crossovers;
} graft_dense_tuning;

typedef int (*graft_dense_tuning_progress)(const graft_dense_tuning *tuning, void *data);

/* Finds and stores the sizes from which the GPU wins a dense solve or inverse. progress may be
 * NULL, and is given data. This changes the device setting and the number of threads until it
 * returns, so no other thread may call Graft meanwhile.
 *
 * Before it measures, it gives GRAFT_NO_GPU without a GPU or CUDA, and GRAFT_INVALID_ARGUMENT if
 * the device setting is "cpu" or the file cannot be written. GRAFT_INCOMPLETE means that progress
 * stopped it. After any failure, an earlier file stays as it was. */
graft_status graft_tune_dense(graft_dense_tuning_progress progress, void *data);

/* The fastest launch of one of the GPU's product kernels. */
typedef struct graft_kernel_launch {
  int block_size;             /* of the sparse product, or 0 for SYMV */
  int is_float;               /* or else it is in double precision */
  int threads, depth;         /* as in the file */
  double rate, built_in_rate; /* in bytes per second, of this launch and of the built-in one */
} graft_kernel_launch;

typedef struct graft_kernel_tuning {
  const char *gpu;  /* its name, architecture and memory */
  const char *path; /* of the file that will be stored */
  size_t count;
  const graft_kernel_launch *launches;
} graft_kernel_tuning;

typedef int (*graft_kernel_tuning_progress)(const graft_kernel_tuning *tuning, void *data);

/* Finds and stores the fastest launches of SYMV and of the sparse product. progress may be NULL,
 * and is given data. Its statuses are those of graft_tune_dense. */
graft_status graft_tune_kernels(graft_kernel_tuning_progress progress, void *data);

#ifdef __cplusplus
}
#endif
#endif
