#include "api/sampler/run.hpp"

#include "api/guard.hpp"
#include "api/sampler/devices.hpp"
#include "api/together.hpp"
#include "core/digest.hpp"
#include "sampler/result/diagnostics.hpp"
#include "sampler/result/record.hpp"

namespace graft {
namespace {

graft_progress progress_of(const Replicate &replicate, size_t first_replicate) {
  const Progress &progress = replicate.progress();
  const size_t index = replicate.options.replicate - first_replicate;
  if (const std::optional<OpenStage> &open = progress.open)
    return {index, progress.stages.size(), open->record.steps + open->taken, open->record.beta, 0};
  if (progress.stages.empty())
    return {index, 0, progress.floor.rounds, 0, 0};
  return {index, progress.stages.size() - 1, progress.stages.back().steps, progress.beta(), 1};
}

// A block for each run of parameters whose prior is, or is not, left to the model.
Result unnamed_result(const graft_model &model, const graft_prior &prior) {
  Result result;
  for (const graft_prior::Block &block : prior.blocks) {
    if (result.posterior.empty() ||
        result.posterior.back().block.prior.is_from_model() != block.is_from_model)
      result.posterior.push_back(
          {{"", 0, result.parameters(), {block.is_from_model ? model_type : ""}}, {}});
    result.posterior.back().block.count += block.count;
  }
  for (size_t k = 0; k < model.parts.size(); ++k)
    result.fits.push_back({detail::join("data set ", k)});
  return result;
}

std::int64_t digest_of(const EarlierRun &earlier) {
  Digest digest;
  digest.add_numbers(earlier.result->log_likelihood);
  digest.add_bytes(earlier.result->warning.data(), earlier.result->warning.size());
  return digest.value();
}

// find_earlier is called only once the ranks are ready to share its failure.
template <class FindEarlier>
graft_status sample(graft_result **handle, const graft_model *model, const graft_prior *prior,
                    const graft_sampler_options *given, FindEarlier find_earlier) {
  return guard([&] {
    const graft_sampler_options options = or_defaults(given);
    auto made = std::make_unique<graft_result>();
    Result &result = made->result;
    bool is_finished = false;
    options.ranks->together([&] {
      require("result", handle) = nullptr;
      result = unnamed_result(require("model", model), require("prior", prior));
      const std::optional<EarlierRun> earlier = find_earlier();
      if (options.ranks->size() > 1)
        require_same(*options.ranks, "the earlier result", earlier ? digest_of(*earlier) : 0);
      RunObserver nobody;
      is_finished =
          sample_replicates(*model, *prior, options, earlier ? &*earlier : nullptr, result, nobody);
      share_result(*options.ranks, result);
    });
    if (result.replicates() != 0 && !(is_finished && options.ranks->is_root()))
      diagnose(result);
    if (result.replicates() != 0)
      *handle = made.release();
    if (!is_finished) {
      result.warning = detail::join("the run was stopped after ", result.replicates(), " of ",
                                    options.values.replicates, " replicates");
      throw Error(GRAFT_INCOMPLETE, result.warning);
    }
    require_sound(result.warning, result.prediction_failure);
  });
}

} // namespace

bool sample_replicates(const graft_model &model, const graft_prior &prior,
                       const graft_sampler_options &options, const EarlierRun *earlier,
                       Result &result, RunObserver &observer) {
  RunPlan plan{chosen_devices(), Prior{}, options.values, options.ranks, earlier};
  or_refuse(observer, false, [&] { plan.inversion = describe(model, prior); });
  if (options.progress != nullptr)
    plan.report = [&](const Replicate &replicate) {
      const graft_progress progress = progress_of(replicate, options.values.replicate);
      return with_default_floating_point(options.progress, &progress, options.progress_data) != 0;
    };
  return run_replicates(plan, result, observer);
}

Probe probe_model(const graft_model &model, const Replicate &replicate) {
  return take_probe(chosen_devices(), model.parts, replicate);
}

std::string change_in_model(const graft_model &model, const Probe &probe) {
  return change_since(probe, chosen_devices(), model.parts, model.parameters);
}

} // namespace graft

using namespace graft;

graft_status graft_sample(graft_result **result, const graft_model *model, const graft_prior *prior,
                          const graft_sampler_options *options) {
  return sample(result, model, prior, options, [] { return std::nullopt; });
}

graft_status graft_sample_cascade(graft_result **result, const graft_model *model,
                                  const graft_prior *prior, const graft_sampler_options *options,
                                  const graft_result *earlier, const size_t *parameters,
                                  const size_t *datasets) {
  return sample(result, model, prior, options, [&] {
    const Result &start = require("earlier", earlier).result;
    return EarlierRun{
        &start, "the earlier result",
        checked_indices(parameters, start.parameters(), model->parameters),
        checked_indices(datasets, start.fits.size(), model->parts.size(), "data set")};
  });
}
