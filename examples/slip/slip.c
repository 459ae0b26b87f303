/* Makes a synthetic earthquake, writes it as a problem for graft sample, inverts it through the C
 * API, and compares the posterior with the true slip. */
#include "joint.h"

#include <graft/sampler.h>

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: slip DIRECTORY [PATCHES [SAMPLES]]\n"
    "       slip --joint DIRECTORY [PATCHES [SAMPLES [SIDE]]]\n"
    "PATCHES is 1 to 100000 (default 18). SAMPLES defaults to 2048; 0 only writes the problem.\n"
    "--joint adds an interferogram of SIDE x SIDE points, with SIDE from 1 to 200 (default 100).\n";

static void check(graft_status status) {
  if (status == GRAFT_SUCCESS)
    return;
  fprintf(stderr, "slip: %s\n", graft_last_error());
  exit(status == GRAFT_NOT_CONVERGED ? 3 : 1);
}

static void describe(struct thrust thrust, graft_model **model, graft_prior **prior) {
  check(graft_model_alloc_linear_sd(model, thrust.green, thrust.data, thrust.sd));
  check(graft_prior_alloc(prior));
  check(graft_prior_add_normal(*prior, thrust.patches, 0, STRIKE_SLIP_SD));
  check(graft_prior_add_uniform(*prior, thrust.patches, DIP_SLIP_LOW, DIP_SLIP_HIGH));
}

static void run(graft_sampler *sampler) {
  printf("stage        beta  steps  seconds\n");
  for (size_t stage = 0; !graft_sampler_done(sampler); ++stage) {
    check(graft_sampler_iterate(sampler));
    printf("%5zu %11.3e %6.0f %8.2f\n", stage + 1,
           graft_sampler_stage(sampler, stage, GRAFT_STAGE_BETA),
           graft_sampler_stage(sampler, stage, GRAFT_STAGE_STEPS),
           graft_sampler_stage(sampler, stage, GRAFT_STAGE_SECONDS));
    fflush(stdout);
  }
}

/* Prints a parameter's true value, mean and sd, and returns how far off the mean is. */
static double compare_one(const gsl_matrix *samples, const gsl_vector *truth, size_t i,
                          size_t *covered) {
  const double mean = gsl_stats_mean(samples->data + i, samples->tda, samples->size1);
  const double sd = gsl_stats_sd(samples->data + i, samples->tda, samples->size1);
  const double error = mean - gsl_vector_get(truth, i);
  printf(" %7.3f %8.3f %7.3f", gsl_vector_get(truth, i), mean, sd);
  *covered += fabs(error) <= 2 * sd;
  return error;
}

static void compare(size_t patches, const gsl_vector *truth, const graft_sampler *sampler) {
  static const char *const extras[joint_extra_parameters] = {
      "ramp offset (m)", "ramp along strike (m)", "ramp across strike (m)", "GNSS noise scale",
      "InSAR noise scale"};
  const size_t parameters = truth->size;
  gsl_matrix *samples = gsl_matrix_alloc(graft_sampler_size(sampler), parameters);
  double log_evidence = 0;
  check(graft_sampler_samples(sampler, samples, NULL));
  check(graft_sampler_log_evidence(sampler, &log_evidence));

  size_t covered = 0;
  double squared_error = 0;
  printf("\n      ---- strike slip (m) ----   ----- dip slip (m) ------\n"
         "patch    true     mean      sd       true     mean      sd\n");
  for (size_t patch = 0; patch < patches; ++patch) {
    printf("%5zu", patch);
    squared_error += pow(compare_one(samples, truth, patch, &covered), 2);
    printf("   ");
    squared_error += pow(compare_one(samples, truth, patches + patch, &covered), 2);
    printf("\n");
  }
  printf("\nWithin two sd of the true slip: %zu of %zu. RMS error: %.3f m. Log evidence: %.2f.\n",
         covered, 2 * patches, sqrt(squared_error / (double)(2 * patches)), log_evidence);
  for (size_t k = 0; k < joint_extra_parameters && 2 * patches + k < parameters; ++k) {
    printf("     ");
    compare_one(samples, truth, 2 * patches + k, &covered);
    printf("   %s\n", extras[k]);
  }
  gsl_matrix_free(samples);
}

/* Frees the model and the prior. */
static void invert(graft_model *model, graft_prior *prior, size_t samples, size_t patches,
                   const gsl_vector *truth) {
  graft_sampler_options *options = NULL;
  graft_sampler *sampler = NULL;
  check(graft_sampler_options_alloc(&options));
  check(graft_sampler_options_set_samples(options, samples));
  check(graft_sampler_alloc(&sampler, model, prior, options));
  graft_sampler_options_free(options);
  graft_prior_free(prior);
  graft_model_free(model);

  printf("Inverting with %zu samples on the %s, moved by %s.\n", samples,
         graft_sampler_device(sampler), graft_sampler_move(sampler));
  run(sampler);
  compare(patches, truth, sampler);
  check(graft_sampler_test(sampler));
  graft_sampler_free(sampler);
}

static void require_written(int status, const char *directory) {
  if (status == 0)
    return;
  perror(directory);
  exit(2);
}

static void gnss_alone(const char *directory, size_t patches, size_t samples) {
  const struct thrust thrust = thrust_alloc(patches);
  require_written(thrust_write(thrust, directory), directory);
  printf("Wrote %s/problem.toml: %zu patches, %zu observations.\n", directory, patches,
         thrust.data->size);
  if (samples > 0) {
    graft_model *model = NULL;
    graft_prior *prior = NULL;
    describe(thrust, &model, &prior);
    invert(model, prior, samples, patches, thrust.true_slip);
  }
  thrust_free(thrust);
}

static void with_insar(const char *directory, size_t patches, size_t samples, size_t side) {
  const struct joint joint = joint_alloc(patches, side);
  require_written(joint_write(joint, directory), directory);
  printf("Wrote %s/joint.toml: %zu patches, %zu GNSS and %zu InSAR observations.\n", directory,
         patches, joint.thrust.data->size, joint.data->size);
  if (samples > 0) {
    graft_model *model = NULL;
    graft_prior *prior = NULL;
    check(joint_describe(joint, &model, &prior));
    invert(model, prior, samples, patches, joint.truth);
  }
  joint_free(joint);
}

/* -1 unless the text is a whole number. */
static long parse_count(const char *text) {
  char *end = NULL;
  const long count = strtol(text, &end, 10);
  return end != text && *end == '\0' ? count : -1;
}

int main(int argc, char **argv) {
  const int is_joint = argc > 1 && strcmp(argv[1], "--joint") == 0;
  argc -= is_joint;
  argv += is_joint;
  const long patches = argc > 2 ? parse_count(argv[2]) : 18;
  const long samples = argc > 3 ? parse_count(argv[3]) : 2048;
  const long side = argc > 4 ? parse_count(argv[4]) : 100;
  if (argc < 2 || argc > 4 + is_joint || argv[1][0] == '-' || patches < 1 || patches > 100000 ||
      samples < 0 || side < 1 || side > 200) {
    fputs(usage, stderr);
    return 2;
  }
  if (is_joint)
    with_insar(argv[1], (size_t)patches, (size_t)samples, (size_t)side);
  else
    gnss_alone(argv[1], (size_t)patches, (size_t)samples);
  return 0;
}
