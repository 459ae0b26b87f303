#include "io/checkpoint/checkpointer.hpp"

#include <cstdio>
#include <ctime>
#include <thread>
#include <utility>

namespace graft::io {
namespace {

double processor_seconds_of_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

} // namespace

bool Checkpointer::pause(const Replicate &replicate, bool wants_to_stop) {
  const Communicator &ranks = *replicate.ranks;
  if (replicate.sampler->is_at_limit() && !ranks.roots(std::exchange(has_met_limit, true))) {
    stop_writing();
    const Stopwatch waited;
    const auto [is_written, failure] = save_now(request_.limit_checkpoint(), replicate);
    schedule_.spend(waited.seconds());
    observer_.checkpointed(waited.seconds(), is_written, failure);
  }

  enum Need { nothing, checkpoint, stop };
  const Need own = wants_to_stop                          ? stop
                   : ranks.is_root() && is_due(replicate) ? checkpoint
                                                          : nothing;
  const auto need = static_cast<Need>(ranks.max(own));
  if (need == checkpoint)
    save_in_background(replicate);
  if (need != stop)
    return true;
  observer_.ending();
  require_saved(replicate);
  return false;
}

void Checkpointer::leave_limit_behind(const Replicate &replicate) {
  require_saved(replicate);
  if (replicate.ranks->is_root())
    std::remove(request_.limit_checkpoint().c_str());
  has_met_limit = false;
}

void Checkpointer::save_finished(const Replicate &replicate) {
  stop_writing();
  const Stopwatch waited;
  if (const auto [is_written, failure] = save_now(request_.checkpoint(), replicate); !is_written)
    observer_.checkpointed(waited.seconds(), false, failure);
  schedule_.spend(waited.seconds());
}

// A failure is no reason to end the run, whose result has its room.
void Checkpointer::stop_writing() {
  if (!writing_.valid())
    return;
  const Stopwatch clock;
  is_abandoned_ = true;
  const auto [outcome, start, bytes, seconds] = writing_.get();
  is_abandoned_ = false;
  const double waited = clock.seconds();
  if (outcome.is_written || !outcome.failure.empty())
    schedule_.note(start, bytes, seconds);
  else
    schedule_.spend(seconds.cost());
  schedule_.spend(waited);
  observer_.checkpointed(seconds.cost() + waited, outcome.is_written, outcome.failure);
}

bool Checkpointer::is_due(const Replicate &replicate) {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return false;
  stop_writing();
  if (schedule_.needs_trial(clock_.seconds()))
    try_machine(replicate);
  return schedule_.is_due(clock_.seconds(), bytes_now(replicate));
}

// One rank pauses only to copy its state. With more, the state is also written during the pause.
void Checkpointer::try_machine(const Replicate &replicate) {
  const Stopwatch clock;
  const std::vector<char> bytes(static_cast<size_t>(std::min(bytes_now(replicate).whole, 8e6)), 1);
  const double copying = clock.seconds();
  const double before = processor_seconds_of_thread();
  {
    WordWriter writer(request_.checkpoint());
    writer.add_section(bytes);
    writer.flush();
  }
  const double processor = replicate.has_spare_core ? 0 : processor_seconds_of_thread() - before;
  const double pause = replicate.ranks->size() == 1 ? copying : clock.seconds() - processor;
  schedule_.spend(clock.seconds());
  schedule_.note_trial(static_cast<double>(bytes.size()), {pause, processor, 0});
}

void Checkpointer::save_in_background(const Replicate &replicate) {
  const double start = clock_.seconds();
  writer_ = begin(request_.checkpoint(), replicate);
  if (!writer_)
    return;
  const auto finish = [this, start, pause = clock_.seconds() - start, bytes = bytes_now(replicate),
                       is_free = replicate.has_spare_core,
                       runs_thread = std::this_thread::get_id()] {
    const WordWriter::Status outcome = writer_->finish(is_abandoned_);
    writer_.reset(); // with the state's memory
    const double writing = clock_.seconds() - start;
    if (std::this_thread::get_id() == runs_thread)
      return Report{outcome, start, bytes, {pause, writing - pause, writing}};
    return Report{
        outcome, start, bytes, {pause, is_free ? 0 : processor_seconds_of_thread(), writing}};
  };
  // Where the job may start no more threads, the run waits for the writing.
  writing_ = std::async(std::launch::async | std::launch::deferred, finish);
  if (writing_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
    writing_.wait();
}

WordWriter::Status Checkpointer::save_now(const std::string &path, const Replicate &replicate) {
  const std::unique_ptr<WordWriter> writer = begin(path, replicate);
  std::string failure = writer ? writer->finish(is_abandoned_).failure : "";
  replicate.ranks->share(failure);
  return {failure.empty(), failure};
}

void Checkpointer::require_saved(const Replicate &replicate) {
  stop_writing();
  if (const auto [is_written, failure] = save_now(request_.checkpoint(), replicate); !is_written)
    throw Error(GRAFT_INVALID_ARGUMENT, failure, "; any earlier checkpoint can still be resumed");
}

// The outline is packed only now, so that this too counts as the checkpoint's time.
std::unique_ptr<WordWriter> Checkpointer::begin(const std::string &path,
                                                const Replicate &replicate) {
  if (std::exchange(outlined_replicates_, finished_.replicates()) != finished_.replicates())
    outline_ = outline_of(finished_);
  return begin_checkpoint(path, record, replicate, outline_, finished_);
}

CheckpointBytes Checkpointer::bytes_now(const Replicate &replicate) const {
  return checkpoint_bytes(replicate, replicate.progress().open.has_value(), finished_.replicates());
}

} // namespace graft::io
