// Runs the replicates one after another, and judges them. Every front end samples through this.
#pragma once

#include "sampler/replicates/plan.hpp"

namespace graft {

// For a front end that shows or saves a run on its way. All ranks' observers hear of each event.
class RunObserver {
public:
  virtual ~RunObserver() = default;

  // How many times the front end will hold the result at once.
  virtual double copies_of_result() const { return 1; }
  // Once the plan is known to be sound, and to fit in memory. Returns the state from which the
  // first replicate that the result lacks goes on, if there is one.
  virtual std::optional<SamplerState> begin() { return std::nullopt; }
  // The plan cannot be started or resumed. The error is thrown on, unless this throws another.
  virtual void refused(const Error & /*error*/, bool /*is_resumed*/) {}
  virtual void started(const Replicate & /*replicate*/, bool /*is_resumed*/) {}
  // Before each advance, and after the last. Returns whether to go on, alike on all ranks.
  virtual bool paused(const Replicate &replicate, bool wants_to_stop) {
    return replicate.progress().is_done() || replicate.ranks->max(wants_to_stop ? 1 : 0) == 0;
  }
  virtual void advanced(const Replicate & /*replicate*/) {}
  // Before it joins the result.
  virtual void finished(const Replicate & /*replicate*/) {}
};

template <class Action>
void or_refuse(RunObserver &observer, bool is_resumed, Action action) {
  try {
    action();
  } catch (const Error &error) {
    observer.refused(error, is_resumed);
    throw;
  }
}

// All ranks call it, inside together(). The result comes with the names of its blocks and data
// sets, and the root's gains the replicates that it lacks. Returns false if the run was stopped.
bool run_replicates(const RunPlan &plan, Result &result, RunObserver &observer);

} // namespace graft
