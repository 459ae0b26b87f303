/* Samples the posterior of a line in one call, with four replicates. */
#include "line.h"

#include <graft/result.h>

static int show(const graft_progress *progress, void *data) {
  if (progress->stage_is_done)
    fprintf(data, "replicate %zu: beta %g\n", progress->replicate, progress->beta);
  return 0; /* anything else stops the run */
}

static int sample(const graft_model *model, const graft_prior *prior) {
  graft_sampler_options *options = NULL;
  graft_result *result = NULL;
  graft_parameter_summary slope;
  int failed = graft_sampler_options_alloc(&options) ||
               graft_sampler_options_set_replicates(options, 4) ||
               graft_sampler_options_set_progress(options, show, stdout);
  failed = failed || graft_sample(&result, model, prior, options);
  failed = failed || graft_result_parameter(result, 0, &slope);
  if (!failed) {
    printf("slope %.2f +- %.2f, R-hat %.3f\n", slope.mean, slope.sd, slope.r_hat);
    printf("log evidence %.2f +- %.2f\n", graft_result_log_evidence(result),
           graft_result_log_evidence_error(result));
  }
  graft_result_free(result);
  graft_sampler_options_free(options);
  return failed;
}

int main(void) {
  graft_model *model = NULL;
  graft_prior *prior = NULL;
  const int failed = state_line(&model, &prior) || sample(model, prior);
  if (failed)
    fprintf(stderr, "%s\n", graft_last_error());
  graft_prior_free(prior);
  graft_model_free(model);
  return failed;
}
