// Decides at each pause of a run whether to begin a checkpoint, which a thread of the root then
// writes while the run goes on. All ranks call its members.
#pragma once

#include "core/stopwatch.hpp"
#include "io/checkpoint/earlier_files.hpp"
#include "io/observer.hpp"

#include <future>

namespace graft::io {

class Checkpointer {
public:
  // finished has the replicates that have ended. Their samples must not move until stop_writing.
  Checkpointer(const Request &request, const StoredResult &finished, Observer &observer)
      : request_(request), finished_(finished), observer_(observer) {}

  // Returns false if some rank wants to stop, once the run is saved.
  bool pause(const Replicate &replicate, bool wants_to_stop);
  // For a run that has gone back to its limit checkpoint, which then is the ordinary one.
  void leave_limit_behind(const Replicate &replicate);
  // For a run that a failure in its predictions or its writing would otherwise lose.
  void save_finished(const Replicate &replicate);
  // Abandons a checkpoint that is on its way.
  void stop_writing();

  // Only the root's are used.
  RunRecord record;
  bool has_met_limit = false;

private:
  struct Report {
    WordWriter::Status outcome;
    double start;
    CheckpointBytes bytes;
    CheckpointSeconds seconds;
  };

  bool is_due(const Replicate &replicate);
  void try_machine(const Replicate &replicate);
  void save_in_background(const Replicate &replicate);
  WordWriter::Status save_now(const std::string &path, const Replicate &replicate);
  void require_saved(const Replicate &replicate);
  std::unique_ptr<WordWriter> begin(const std::string &path, const Replicate &replicate);
  CheckpointBytes bytes_now(const Replicate &replicate) const;

  const Request &request_;
  const StoredResult &finished_;
  std::vector<char> outline_;
  size_t outlined_replicates_ = 0;
  Observer &observer_;
  Stopwatch clock_;
  CheckpointSchedule schedule_;
  std::unique_ptr<WordWriter> writer_; // which belongs to writing_ until that is ready
  std::atomic<bool> is_abandoned_{false};
  std::future<Report> writing_; // last, so that an error waits for it before all else is destroyed
};

} // namespace graft::io
