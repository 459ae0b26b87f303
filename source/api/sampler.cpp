#include <graft/cascade.h>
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

void settle(Inversion &inversion, const graft_cascade &cascade) {
  const std::vector<size_t> &parameters = cascade.earlier.parameters;
  checked_indices(parameters.data(), parameters.size(), inversion.prior.size());
  inversion.cascade = cascade.earlier;
  for (const auto &[dataset, anchor] : cascade.anchors) {
    Part &part = dataset_of(inversion.parts, dataset);
    part.role = Part::Role::settled;
    if (part.is_held && !anchor.empty() && anchor != part.anchor)
      throw Error(GRAFT_INVALID_ARGUMENT, "the model error of data set ", dataset,
                  ", counting from 0, is held at another anchor than the earlier run's");
    if (!part.is_held && (part.has_model_error() || !anchor.empty()))
      part.set_anchor(anchor, true);
  }
}

Inversion describe(const graft_model &model, const graft_prior &prior,
                   const graft_cascade *cascade) {
  if (prior.parameters != model.parameters)
    throw Error(GRAFT_SHAPE_MISMATCH, "the prior has ", prior.parameters,
                " parameters, but the model has ", model.parameters);
  const auto n = static_cast<double>(model.parameters);
  require_memory<Cpu>(3 * sizeof(double) * n * n, model.parameters, " parameters"); // to set up
  Inversion inversion(Prior{});
  std::vector<size_t> from_model;
  for (const auto &[count, marginal, is_from_model] : prior.blocks)
    for (size_t k = 0; k < count; ++k) {
      if (is_from_model)
        from_model.push_back(inversion.prior.size());
      inversion.prior.push_back(marginal);
    }
  inversion.parts = model.parts;
  if (cascade != nullptr)
    settle(inversion, *cascade);
  inversion.parts.insert(inversion.parts.end(), prior.parts.begin(), prior.parts.end());
  inversion.delegate_priors(from_model); // last, since their draws may depend on the others
  inversion.require_consistent();
  return inversion;
}

bool has_device_code(const Part &part) {
  return part.user && part.user->has_on_device(UserModel::Quantity::log_likelihood);
}

graft_sampler make_sampler(const graft_model *model, const graft_prior *prior,
                           const graft_sampler_options *options, const graft_cascade *cascade) {
  const Inversion inversion = describe(require("model", model), require("prior", prior), cascade);
  const size_t n = inversion.prior.size();
  SamplerOptions values = options != nullptr ? options->values : SamplerOptions{};
  values.threads = thread_share();
  const Device device =
      choose_device(gpu_is_faster::to_sample(n, values.samples) ||
                    std::any_of(inversion.parts.begin(), inversion.parts.end(), has_device_code));
  return {Lease(device)->make_sampler(inversion, values), values, n, device};
}

const Progress &progress_of(const graft_sampler *sampler) {
  return require("sampler", sampler).sampler->progress();
}

} // namespace

graft_status graft_sampler_alloc(graft_sampler **sampler, const graft_model *model,
                                 const graft_prior *prior, const graft_sampler_options *options) {
  return guard([&] {
    hand_over("sampler", sampler, [&] { return make_sampler(model, prior, options, nullptr); });
  });
}

graft_status graft_sampler_alloc_cascade(graft_sampler **sampler, const graft_model *model,
                                         const graft_prior *prior,
                                         const graft_sampler_options *options,
                                         const graft_cascade *cascade) {
  return guard([&] {
    hand_over("sampler", sampler,
              [&] { return make_sampler(model, prior, options, &require("cascade", cascade)); });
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

graft_status graft_sampler_anchor(const graft_sampler *sampler, size_t dataset,
                                  gsl_vector *anchor) {
  return guard([&] {
    const std::vector<double> values = require("sampler", sampler).sampler->anchor(dataset);
    if (values.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset, " has no model error");
    Cpu().copy(as_column(values.data(), values.size()), view_of("anchor", anchor, values.size()));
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
  case GRAFT_STAGE_EVALUATIONS:
    return record.evaluations;
  }
  return not_a_number;
}
