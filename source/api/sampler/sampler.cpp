#include <graft/cascade.h>
#include <graft/sampler.h>

#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/routing.hpp"
#include "api/sampler/handles.hpp"
#include "api/together.hpp"
#include "core/blas_threads.hpp"
#include "sampler/convergence.hpp"
#include "sampler/moves/move_kinds.hpp"

using namespace graft;

namespace {

void settle(Inversion &inversion, const graft_cascade &cascade) {
  const std::vector<size_t> &parameters = cascade.earlier.parameters;
  checked_indices(parameters.data(), parameters.size(), inversion.prior.size());
  inversion.cascade = cascade.earlier;
  for (const auto &[dataset, anchor] : cascade.anchors) {
    Part &part = item_of("data set", inversion.parts, dataset);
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

// Ranks that differed in these would not call the same collectives.
void require_same_settings(const Communicator &ranks, const SamplerOptions &options,
                           const Inversion &inversion) {
  require_same(ranks, "samples", options.samples);
  require_same(ranks, "seed", options.seed);
  require_same(ranks, "replicate", options.replicate);
  require_same(ranks, "move", options.move ? 1 + static_cast<size_t>(*options.move) : 0);
  require_same(ranks, "steps", options.steps);
  require_same(ranks, "max_steps", options.max_steps.value_or(0));
  require_same(ranks, "max_stages", options.max_stages);
  require_same(ranks, "split", options.is_split_dynamic);
  require_same(ranks, "prior_only", options.is_prior_only);
  require_same(ranks, "the number of parameters", inversion.prior.size());
  require_same(ranks, "the number of data sets and coupled priors", inversion.parts.size());
  require_same(ranks, "the cascade", inversion.cascade ? inversion.cascade->values.size() : 0);
  if (options.samples < 2 * ranks.size())
    throw Error(GRAFT_INVALID_ARGUMENT, options.samples, " samples are too few for ", ranks.size(),
                " ranks, expected 2 or more for each");
}

graft_sampler start_sampler(const Inversion &inversion, const graft_sampler_options &options) {
  const size_t n = inversion.prior.size();
  SamplerOptions values = options.values;
  require_same_settings(*options.ranks, values, inversion);
  values.threads = thread_share();
  if (options.ranks->size() > 1)
    limit_blas_threads(values.threads);
  const Device device =
      choose_device(gpu_is_faster::to_sample(n, values.samples / options.ranks->size()) ||
                    std::any_of(inversion.parts.begin(), inversion.parts.end(), has_device_code));
  return {Lease(device)->make_sampler(inversion, values, options.ranks), values, n, device,
          options.ranks};
}

// find_cascade is called only once the ranks are ready to share its failure.
template <class FindCascade>
graft_status alloc_sampler(graft_sampler **sampler, const graft_model *model,
                           const graft_prior *prior, const graft_sampler_options *given,
                           FindCascade find_cascade) {
  return guard([&] {
    const graft_sampler_options options = or_defaults(given);
    hand_over_together(Ranks(options.ranks), "sampler", sampler, [&] {
      return start_sampler(
          describe(require("model", model), require("prior", prior), find_cascade()), options);
    });
  });
}

const Progress &progress_of(const graft_sampler *sampler) {
  return require("sampler", sampler).sampler->progress();
}

} // namespace

graft_status graft_sampler_alloc(graft_sampler **sampler, const graft_model *model,
                                 const graft_prior *prior, const graft_sampler_options *options) {
  return alloc_sampler(sampler, model, prior, options, [] { return nullptr; });
}

graft_status graft_sampler_alloc_cascade(graft_sampler **sampler, const graft_model *model,
                                         const graft_prior *prior,
                                         const graft_sampler_options *options,
                                         const graft_cascade *cascade) {
  return alloc_sampler(sampler, model, prior, options,
                       [&] { return &require("cascade", cascade); });
}

void graft_sampler_free(graft_sampler *sampler) { delete sampler; }

graft_status graft_sampler_iterate(graft_sampler *sampler) {
  return guard(
      [&] { require("sampler", sampler).ranks->together([&] { sampler->sampler->iterate(); }); });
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
  return sampler == nullptr ? "" : sampler->device == cpu_device ? "cpu" : "gpu";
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
