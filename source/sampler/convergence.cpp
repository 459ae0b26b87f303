#include "sampler/convergence.hpp"

#include "sampler/moves/traits.hpp"

#include <algorithm>

namespace graft {
namespace {

// A correlation has the standard error 1 / sqrt(samples), and the largest of many is judged.
// The last stage's samples are the result, so it is held to more.
double wanted_correlation(size_t samples, bool is_last) {
  return std::max(is_last ? 0.03 : 0.1, 3.5 / std::sqrt(static_cast<double>(samples)));
}

// Fixed steps have some leeway, past which the error of the evidence may grow from stage to stage;
// bench/sampler/alarm.cpp checks it. Adaptive steps fall short only when they reach their limit.
double tolerated_correlation(const Stage &stage, const SamplerOptions &options) {
  return options.steps != 0 ? wanted_correlation(options.samples, false) + 0.15
                            : wanted_correlation(options.samples, stage.beta == 1);
}

bool has_mixed(const Stage &stage, const SamplerOptions &options) {
  return stage.steps > 0 &&
         stage.correlation <= wanted_correlation(options.samples, stage.beta == 1);
}

size_t max_steps(const Progress &progress, const SamplerOptions &options) {
  return options.max_steps.value_or(move_named(progress.move).max_steps);
}

template <class... Parts>
Error not_converged(const Parts &...parts) {
  return Error(GRAFT_NOT_CONVERGED, parts...);
}

void require_off_penalties(const Floor &floor, const SamplerOptions &options) {
  if (floor.phase == Floor::Phase::too_high)
    throw not_converged("most of the prior has a log likelihood of ", floor.level,
                        " or less and was left out as a penalty, but that is too high to be "
                        "negligible; lower the penalty, or narrow the prior");
  if (floor.phase != Floor::Phase::settled)
    throw not_converged(
        "the samples had the same likelihood, or lay on a penalty, and only ",
        std::llround(floor.found), " of ", floor.rounds * options.samples,
        " more draws from the prior had a log likelihood above ", floor.goal,
        ", so the run cannot know what it missed; narrow the prior, give the penalty a slope "
        "towards the allowed region, or raise max_steps. To sample the prior alone, set "
        "prior_only");
}

// Samples are told apart by differences of log likelihoods, which are near the log evidence.
void require_precision(const Progress &progress) {
  if (std::abs(progress.log_evidence) > 1e13)
    throw not_converged("the log evidence is ", progress.log_evidence,
                        ", so rounding hides the differences between samples; the model misses the "
                        "data by millions of sds, so check the noise, the units and the priors");
}

void require_enough_samples(const Progress &progress, const SamplerOptions &options) {
  if (options.samples < fewest_samples)
    throw not_converged(options.samples,
                        " samples are too few to judge the run; raise samples to at least ",
                        fewest_samples);
  const Stage &last = progress.stages.back();
  if (progress.stages.size() == options.max_stages &&
      last.effective_samples < static_cast<double>(options.samples) / 2)
    throw not_converged("the limit of ", options.max_stages, " stages forced a leap to beta = 1, ",
                        "which left ", last.effective_samples,
                        " effective samples; raise max_stages");
  for (const Stage &stage : progress.stages)
    if (stage.effective_samples < fewest_effective_samples)
      throw not_converged("the likelihood rules out so much of the prior that ",
                          stage.effective_samples,
                          " effective samples were left; raise samples, or narrow the prior");
}

void require_mixed(const Progress &progress, const SamplerOptions &options) {
  const auto excess = [&](const Stage &stage) {
    return stage.correlation - tolerated_correlation(stage, options);
  };
  const Stage &worst =
      *std::max_element(progress.stages.begin(), progress.stages.end(),
                        [&](const Stage &a, const Stage &b) { return excess(a) < excess(b); });
  const double tolerated = tolerated_correlation(worst, options);
  if (worst.correlation > tolerated)
    throw not_converged(
        "the samples did not mix: at beta = ", worst.beta, ", ", worst.steps, " steps of ",
        progress.move, " left a correlation of ", worst.correlation, ", above ", tolerated, "; ",
        options.steps == 0 ? "raise max_steps" : "raise steps, or leave it unset to adapt",
        options.move != "auto" ? ", or leave move unset" : "");
}

// Resampling should already have given the stage's distribution, so moves change no mean by more
// than chance, about 2 / sqrt(samples).
void require_steady(const Progress &progress, const SamplerOptions &options) {
  const double tolerated = std::max(0.15, 12 / std::sqrt(static_cast<double>(options.samples)));
  for (const Stage &stage : progress.stages)
    if (std::abs(stage.drift) > tolerated)
      throw not_converged("at beta = ", stage.beta,
                          " the moves shifted the mean log likelihood by ", stage.drift,
                          " sd, above ", tolerated,
                          ", so the samples had missed part of the posterior; raise samples");
}

} // namespace

// Bursts are a fraction of what the last stage needed, and grow if this one needs more.
size_t next_burst(const Stage &stage, const Progress &progress, const SamplerOptions &options) {
  const bool adaptive = options.steps == 0;
  if (adaptive && has_mixed(stage, options))
    return 0;
  const MoveTraits &traits = move_named(progress.move);
  const size_t expected = progress.stages.empty() ? 0 : progress.stages.back().steps;
  const size_t burst =
      std::clamp(std::max(expected, stage.steps) / 6, traits.shortest_burst, traits.longest_burst);
  return std::min(burst, (adaptive ? max_steps(progress, options) : options.steps) - stage.steps);
}

bool is_at_limit(const Progress &progress, const SamplerOptions &options) {
  if (!progress.open)
    return !progress.is_done() && progress.stages.size() + 1 >= options.max_stages;
  const Stage &stage = progress.open->record;
  return options.steps == 0 && stage.steps >= max_steps(progress, options) &&
         !has_mixed(stage, options);
}

void require_done(const Progress &progress) {
  if (!progress.is_done())
    throw Error(GRAFT_INCOMPLETE, "the run has not finished: beta is ", progress.beta());
}

void require_converged(const Progress &progress, const SamplerOptions &options) {
  require_done(progress);
  require_off_penalties(progress.floor, options);
  require_precision(progress);
  require_enough_samples(progress, options);
  require_mixed(progress, options);
  require_steady(progress, options);
  if (progress.is_anchor_adrift)
    throw not_converged("the model error and the mean that it depends on did not settle on each "
                        "other; hold it at one anchor, or check the kernels and their covariance");
}

} // namespace graft
