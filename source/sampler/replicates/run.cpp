#include "sampler/replicates/run.hpp"

#include "core/stopwatch.hpp"
#include "sampler/replicates/cascade.hpp"
#include "sampler/replicates/same_on_ranks.hpp"
#include "sampler/result/diagnostics.hpp"
#include "sampler/result/record.hpp"

#include <algorithm>

namespace graft {
namespace {

class ReplicateRun {
public:
  ReplicateRun(const RunPlan &plan, Result &result, RunObserver &observer)
      : plan_(plan), ranks_(*plan.ranks), result_(result), observer_(observer) {}

  bool operator()() {
    if (plan_.earlier != nullptr)
      or_refuse(observer_, false, [&] { require_sound_cascade(plan_); });
    if (ranks_.is_root())
      require_room_for_result(plan_, observer_.copies_of_result());
    std::optional<SamplerState> state = observer_.begin();
    if (ranks_.is_root())
      reserve_result(plan_, result_);
    for (size_t k = ranks_.roots(result_.replicates()); k < plan_.options.replicates; ++k) {
      if (ranks_.max(wants_to_stop_ ? 1 : 0) != 0 || !run(k, state))
        return false;
    }
    if (ranks_.is_root())
      judge(result_);
    return true;
  }

private:
  bool run(size_t index, std::optional<SamplerState> &state) {
    Replicate replicate{};
    or_refuse(observer_, state.has_value(), [&] { replicate = start(index, state); });
    observer_.started(replicate, state.has_value());
    state.reset();
    if (!finish(replicate))
      return false;
    observer_.finished(replicate);
    require_same_posterior(plan_.devices, plan_.inversion.datasets(), replicate);
    record_replicate(plan_, replicate, result_);
    return true;
  }

  // A restored run keeps its move, even where auto would now choose another.
  Replicate start(size_t index, const std::optional<SamplerState> &state) const {
    SamplerOptions options = plan_.options;
    options.replicate += static_cast<std::uint32_t>(index);
    if (state) {
      options.skips_first_likelihoods = true;
      options.move = state->progress.move;
    }
    Replicate replicate =
        plan_.devices.start(plan_.earlier != nullptr ? with_cascade(plan_, index) : plan_.inversion,
                            options, plan_.ranks);
    replicate.options.move = plan_.options.move; // for the advice that it gives
    if (state)
      replicate.sampler->restore(*state);
    return replicate;
  }

  // The steps between two pauses take about a fifth of a second, and their number does not change
  // the samples.
  bool finish(const Replicate &replicate) {
    constexpr double pause_interval = 0.2;
    for (double most_steps = 1; observer_.paused(replicate, wants_to_stop_);) {
      if (replicate.progress().is_done())
        return true;
      const Stopwatch clock;
      if (const size_t steps =
              replicate.sampler->advance(ranks_.roots(static_cast<size_t>(most_steps))))
        most_steps =
            std::clamp(pause_interval * static_cast<double>(steps) / clock.seconds(), 1.0, 1e6);
      observer_.advanced(replicate);
      if (plan_.report && plan_.report(replicate))
        wants_to_stop_ = true;
    }
    return false;
  }

  const RunPlan &plan_;
  const Communicator &ranks_;
  Result &result_;
  RunObserver &observer_;
  bool wants_to_stop_ = false;
};

} // namespace

bool run_replicates(const RunPlan &plan, Result &result, RunObserver &observer) {
  return ReplicateRun(plan, result, observer)();
}

} // namespace graft
