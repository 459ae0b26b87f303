#include <graft/cascade.h>
#include <graft/sampler.h>

#include "api/guard.hpp"
#include "api/sampler/devices.hpp"
#include "api/together.hpp"
#include "sampler/convergence.hpp"
#include "sampler/moves/traits.hpp"
#include "sampler/replicates/same_on_ranks.hpp"
#include "sampler/result/record.hpp"

using namespace graft;

namespace {

void require_fitting(const Cascade &cascade, const graft_model &model) {
  checked_indices(cascade.parameters.data(), cascade.parameters.size(), model.parameters);
  for (const auto &settled : cascade.anchors)
    checked_index("data set", settled.first, model.parts.size());
}

// find_cascade is called only once the ranks are ready to share its failure.
template <class FindCascade>
graft_status alloc_sampler(graft_sampler **sampler, const graft_model *model,
                           const graft_prior *prior, const graft_sampler_options *given,
                           FindCascade find_cascade) {
  return guard([&] {
    const graft_sampler_options options = or_defaults(given);
    hand_over_together(Ranks(options.ranks), "sampler", sampler, [&] {
      Inversion inversion = describe(require("model", model), require("prior", prior));
      if (const graft_cascade *cascade = find_cascade()) {
        require_fitting(cascade->earlier, *model);
        inversion.start_from(cascade->earlier);
      }
      return graft_sampler{chosen_devices().start(inversion, options.values, options.ranks),
                           inversion.datasets()};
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
  return guard([&] {
    require("sampler", sampler).ranks->together([&] {
      if (sampler->progress().is_done())
        return;
      sampler->sampler->iterate();
      if (sampler->progress().is_done())
        require_same_posterior(chosen_devices(), sampler->datasets, *sampler);
    });
  });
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
    require("sampler", sampler).ranks->together([&] {
      const SampleViews to(samples, log_likelihood, sampler->options.samples, sampler->parameters);
      sampler->gather_samples(to.samples, to.log_likelihood);
    });
  });
}

size_t graft_sampler_local_size(const graft_sampler *sampler) {
  return sampler != nullptr ? sampler->local_size() : 0;
}

graft_status graft_sampler_local_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                         gsl_vector *log_likelihood) {
  return guard([&] {
    require("sampler", sampler).ranks->together([&] {
      const size_t size = sampler->local_size();
      const SampleViews to(samples, log_likelihood, size, sampler->parameters);
      Buffer<Cpu> unwanted;
      sampler->sampler->copy_samples(
          to.samples, log_likelihood != nullptr ? to.log_likelihood : unwanted.matrix(size, 1));
    });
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
  return sampler != nullptr ? sampler->device() : "";
}

const char *graft_sampler_move(const graft_sampler *sampler) {
  return sampler != nullptr ? move_named(progress_of(sampler).move).name : "";
}

double graft_sampler_stage(const graft_sampler *sampler, size_t stage, graft_stage_field field) {
  if (stage >= graft_sampler_stages(sampler))
    return not_a_number;
  return field_of(record_of(progress_of(sampler).stages[stage]), field);
}
