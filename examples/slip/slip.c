/* Makes a synthetic earthquake, writes it as a problem for graft sample, inverts it through the C
 * API, and compares the posterior with the true slip. */
#include "thrust.h"

#include <graft/sampler.h>

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: slip DIRECTORY [PATCHES [SAMPLES]]\n"
    "PATCHES is 1 to 100000 (default 18). SAMPLES defaults to 2048; 0 only writes the problem.\n";

static void check(graft_status status) {
  if (status == GRAFT_SUCCESS)
    return;
  fprintf(stderr, "slip: %s\n", graft_last_error());
  exit(status == GRAFT_NOT_CONVERGED ? 3 : 1);
}

static graft_sampler *start_sampler(struct thrust thrust, size_t samples) {
  graft_model *model = NULL;
  graft_prior *prior = NULL;
  graft_sampler_options *options = NULL;
  graft_sampler *sampler = NULL;

  check(graft_model_alloc_linear_sd(&model, thrust.green, thrust.data, thrust.sd));
  check(graft_prior_alloc(&prior));
  check(graft_prior_add_normal(prior, thrust.patches, 0, STRIKE_SLIP_SD));
  check(graft_prior_add_uniform(prior, thrust.patches, DIP_SLIP_LOW, DIP_SLIP_HIGH));
  check(graft_sampler_options_alloc(&options));
  check(graft_sampler_options_set_samples(options, samples));
  check(graft_sampler_alloc(&sampler, model, prior, options));

  graft_sampler_options_free(options);
  graft_prior_free(prior);
  graft_model_free(model);
  return sampler;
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

static void compare(struct thrust thrust, const graft_sampler *sampler) {
  const size_t parameters = 2 * thrust.patches;
  gsl_matrix *samples = gsl_matrix_alloc(graft_sampler_size(sampler), parameters);
  double log_evidence = 0;
  check(graft_sampler_samples(sampler, samples, NULL));
  check(graft_sampler_log_evidence(sampler, &log_evidence));

  size_t covered = 0;
  double squared_error = 0;
  printf("\n      ---- strike slip (m) ----   ----- dip slip (m) ------\n"
         "patch    true     mean      sd       true     mean      sd\n");
  for (size_t patch = 0; patch < thrust.patches; ++patch) {
    printf("%5zu", patch);
    for (size_t i = patch; i < parameters; i += thrust.patches) {
      const double truth = gsl_vector_get(thrust.true_slip, i);
      const double mean = gsl_stats_mean(samples->data + i, samples->tda, samples->size1);
      const double sd = gsl_stats_sd(samples->data + i, samples->tda, samples->size1);
      printf(" %7.3f %8.3f %7.3f%s", truth, mean, sd, i == patch ? "   " : "\n");
      covered += fabs(mean - truth) <= 2 * sd;
      squared_error += (mean - truth) * (mean - truth);
    }
  }
  printf("\nWithin two sd of the true slip: %zu of %zu. RMS error: %.3f m. Log evidence: %.2f.\n",
         covered, parameters, sqrt(squared_error / (double)parameters), log_evidence);
  gsl_matrix_free(samples);
}

/* -1 unless the text is a whole number. */
static long parse_count(const char *text) {
  char *end = NULL;
  const long count = strtol(text, &end, 10);
  return end != text && *end == '\0' ? count : -1;
}

int main(int argc, char **argv) {
  const long patches = argc > 2 ? parse_count(argv[2]) : 18;
  const long samples = argc > 3 ? parse_count(argv[3]) : 2048;
  if (argc < 2 || argc > 4 || argv[1][0] == '-' || patches < 1 || patches > 100000 || samples < 0) {
    fputs(usage, stderr);
    return 2;
  }

  const struct thrust thrust = thrust_alloc((size_t)patches);
  if (thrust_write(thrust, argv[1]) != 0) {
    perror(argv[1]);
    thrust_free(thrust);
    return 2;
  }
  printf("Wrote %s/problem.toml: %ld patches, %zu observations.\n", argv[1], patches,
         thrust.data->size);
  if (samples > 0) {
    graft_sampler *sampler = start_sampler(thrust, (size_t)samples);
    printf("Inverting with %ld samples on the %s, moved by %s.\n", samples,
           graft_sampler_device(sampler), graft_sampler_move(sampler));
    run(sampler);
    compare(thrust, sampler);
    check(graft_sampler_test(sampler));
    graft_sampler_free(sampler);
  }
  thrust_free(thrust);
  return 0;
}
