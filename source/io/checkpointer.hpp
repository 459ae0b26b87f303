// Decides at each pause of a run whether to write a checkpoint. All ranks call its members.
#pragma once

#include "core/stopwatch.hpp"
#include "io/checkpoint_schedule.hpp"
#include "io/earlier_files.hpp"
#include "io/observer.hpp"

namespace graft::io {

class Checkpointer {
public:
  // finished has the replicates that have ended.
  Checkpointer(const Request &request, const Result &finished, Observer &observer)
      : request_(request), finished_(finished), observer_(observer) {}

  // Returns false if some rank wants to stop, once the run is saved.
  bool pause(const graft_sampler &sampler, bool wants_to_stop);
  // For a run that has gone back to its limit checkpoint, which then is the ordinary one.
  void leave_limit_behind(const graft_sampler &sampler);

  // Only the root's are used.
  RunRecord record;
  bool has_met_limit = false;

private:
  bool is_due(const graft_sampler &sampler);
  void save(const std::string &path, const graft_sampler &sampler);
  void require_saved(const graft_sampler &sampler);
  std::string write(const std::string &path, const graft_sampler &sampler);
  double bytes_now(const graft_sampler &sampler) const;

  const Request &request_;
  const Result &finished_;
  size_t recorded_replicates_ = 0;
  Observer &observer_;
  Stopwatch clock_;
  CheckpointSchedule schedule_;
};

} // namespace graft::io
