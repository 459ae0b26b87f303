#include "io/checkpointer.hpp"

#include <cstdio>
#include <utility>

namespace graft::io {

bool Checkpointer::pause(const graft_sampler &sampler, bool wants_to_stop) {
  const Communicator &ranks = *sampler.ranks;
  if (sampler.sampler->is_at_limit() && !ranks.roots(std::exchange(has_met_limit, true)))
    save(request_.limit_checkpoint(), sampler);

  enum Need { nothing, checkpoint, stop };
  const Need own = wants_to_stop ? stop : ranks.is_root() && is_due(sampler) ? checkpoint : nothing;
  const auto need = static_cast<Need>(ranks.max(own));
  if (need == checkpoint)
    save(request_.checkpoint(), sampler);
  if (need != stop)
    return true;
  observer_.ending();
  require_saved(sampler);
  return false;
}

void Checkpointer::leave_limit_behind(const graft_sampler &sampler) {
  require_saved(sampler);
  if (sampler.ranks->is_root())
    std::remove(request_.limit_checkpoint().c_str());
  has_met_limit = false;
}

bool Checkpointer::is_due(const graft_sampler &sampler) {
  if (schedule_.needs_trial(clock_.seconds())) {
    const Stopwatch trial;
    const double bytes = rehearse_checkpoint(request_.checkpoint(), bytes_now(sampler));
    schedule_.note_trial(trial.seconds(), bytes);
  }
  return schedule_.is_due(clock_.seconds(), bytes_now(sampler));
}

// A failure is no reason to end the run, whose result has its room.
void Checkpointer::save(const std::string &path, const graft_sampler &sampler) {
  const double start = clock_.seconds();
  const std::string failure = write(path, sampler);
  schedule_.note(start, clock_.seconds(), bytes_now(sampler));
  observer_.checkpointed(clock_.seconds() - start, failure);
}

void Checkpointer::require_saved(const graft_sampler &sampler) {
  if (const std::string failure = write(request_.checkpoint(), sampler); !failure.empty())
    throw Error(GRAFT_INVALID_ARGUMENT, failure, "; any earlier checkpoint can still be resumed");
}

// The finished replicates are packed only now, so that this too counts as the checkpoint's time.
std::string Checkpointer::write(const std::string &path, const graft_sampler &sampler) {
  if (std::exchange(recorded_replicates_, finished_.replicates()) != finished_.replicates())
    record.finished = image_of(finished_);
  return write_checkpoint(path, record, sampler);
}

double Checkpointer::bytes_now(const graft_sampler &sampler) const {
  return checkpoint_bytes(sampler, sampler.sampler->progress().open.has_value(),
                          finished_.replicates());
}

} // namespace graft::io
