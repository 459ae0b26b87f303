#include <graft/sampler.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/handles.hpp"
#include "api/lease.hpp"
#include "api/routing.hpp"
#include "sampler/convergence.hpp"
#include "sampler/move_kinds.hpp"

using namespace graft;

namespace {

Prior expand(const graft_prior &prior, size_t parameters) {
  if (prior.parameters != parameters)
    throw Error(GRAFT_SHAPE_MISMATCH, "the prior has ", prior.parameters,
                " parameters, but the model has ", parameters);
  Prior marginals;
  for (const auto &[count, marginal] : prior.blocks)
    marginals.insert(marginals.end(), count, marginal);
  return marginals;
}

const Progress &progress_of(const graft_sampler *sampler) {
  return require("sampler", sampler).sampler->progress();
}

} // namespace

graft_status graft_sampler_alloc(graft_sampler **sampler, const graft_model *model,
                                 const graft_prior *prior, const graft_sampler_options *options) {
  return guard([&] {
    hand_over("sampler", sampler, [&] {
      const LeastSquares &reduced = require("model", model).reduced;
      const size_t n = reduced.parameters;
      const Prior marginals = expand(require("prior", prior), n);
      SamplerOptions values = options != nullptr ? options->values : SamplerOptions{};
      values.threads = thread_share();
      const Device device = choose_device(gpu_is_faster::to_sample(n, values.samples));
      return graft_sampler{Lease(device)->make_sampler(reduced, marginals, values), values, n,
                           device};
    });
  });
}

void graft_sampler_free(graft_sampler *sampler) { delete sampler; }

graft_status graft_sampler_iterate(graft_sampler *sampler) {
  return guard([&] { require("sampler", sampler).sampler->iterate(); });
}

int graft_sampler_done(const graft_sampler *sampler) {
  return static_cast<int>(sampler != nullptr && progress_of(sampler).is_done());
}

graft_status graft_sampler_test(const graft_sampler *sampler) {
  return guard([&] {
    const Progress &progress = progress_of(sampler);
    require_converged(progress, sampler->options);
  });
}

graft_status graft_sampler_log_evidence(const graft_sampler *sampler, double *log_evidence) {
  return guard([&] {
    require("log_evidence", log_evidence) = not_a_number;
    require_done(progress_of(sampler));
    *log_evidence = progress_of(sampler).log_evidence;
  });
}

graft_status graft_sampler_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                   gsl_vector *log_likelihood) {
  return guard([&] {
    const size_t size = require("sampler", sampler).options.samples;
    const size_t n = sampler->parameters;
    const Matrix rows = samples != nullptr ? view_of("samples", samples, size, n) : Matrix();
    const Matrix column =
        log_likelihood != nullptr ? view_of("log_likelihood", log_likelihood, size) : Matrix();
    sampler->sampler->copy_samples(rows, column);
  });
}

size_t graft_sampler_size(const graft_sampler *sampler) {
  return sampler != nullptr ? sampler->options.samples : 0;
}

size_t graft_sampler_stages(const graft_sampler *sampler) {
  return sampler != nullptr ? progress_of(sampler).stages.size() : 0;
}

const char *graft_sampler_device(const graft_sampler *sampler) {
  return sampler == nullptr || sampler->device == cpu_device ? "cpu" : "gpu";
}

const char *graft_sampler_move(const graft_sampler *sampler) {
  return sampler != nullptr ? traits_of(progress_of(sampler).move).name : "";
}

double graft_sampler_stage(const graft_sampler *sampler, size_t stage, graft_stage_field field) {
  if (stage >= graft_sampler_stages(sampler))
    return not_a_number;
  const Stage &record = progress_of(sampler).stages[stage];
  switch (field) {
  case GRAFT_STAGE_BETA:
    return record.beta;
  case GRAFT_STAGE_EFFECTIVE_SAMPLES:
    return record.effective_samples;
  case GRAFT_STAGE_STEPS:
    return static_cast<double>(record.steps);
  case GRAFT_STAGE_ACCEPTANCE:
    return record.acceptance;
  case GRAFT_STAGE_CORRELATION:
    return record.correlation;
  case GRAFT_STAGE_NON_FINITE:
    return static_cast<double>(record.non_finite);
  case GRAFT_STAGE_SECONDS:
    return record.seconds;
  case GRAFT_STAGE_DRIFT:
    return record.drift;
  }
  return not_a_number;
}
