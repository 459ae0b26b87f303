#include "io/checkpoint/checkpointer.hpp"

#include "core/cores.hpp"
#include "model/user_model.hpp"

#include <cstdio>
#include <ctime>
#include <thread>
#include <utility>

namespace graft::io {
namespace {

// A GPU leaves the host one thread's work, unless a model runs there.
size_t busy_threads(const Problem &problem, const graft_sampler &sampler) {
  if (sampler.device == cpu_device)
    return sampler.options.threads;
  size_t threads = 1;
  for (const Part &part : problem.model->parts)
    if (part.user)
      threads = std::max(threads, part.user->threads_used(sampler.options.threads));
  return threads;
}

// Ranks may be allowed the same cores, so each counts only on those of its own threads.
bool has_spare_core(const Problem &problem, const graft_sampler &sampler) {
  const int cores = sampler.ranks->size() > 1 ? std::min(allowed_cores(), sampler.options.threads)
                                              : allowed_cores();
  return static_cast<size_t>(cores) > busy_threads(problem, sampler);
}

double processor_seconds_of_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

} // namespace

bool Checkpointer::pause(const graft_sampler &sampler, bool wants_to_stop) {
  const Communicator &ranks = *sampler.ranks;
  if (sampler.sampler->is_at_limit() && !ranks.roots(std::exchange(has_met_limit, true))) {
    stop_writing();
    const Stopwatch waited;
    const auto [is_written, failure] = save_now(request_.limit_checkpoint(), sampler);
    schedule_.spend(waited.seconds());
    observer_.checkpointed(waited.seconds(), is_written, failure);
  }

  enum Need { nothing, checkpoint, stop };
  const Need own = wants_to_stop ? stop : ranks.is_root() && is_due(sampler) ? checkpoint : nothing;
  const auto need = static_cast<Need>(ranks.max(own));
  if (need == checkpoint)
    save_in_background(sampler);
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

void Checkpointer::save_finished(const graft_sampler &sampler) {
  stop_writing();
  const Stopwatch waited;
  if (const auto [is_written, failure] = save_now(request_.checkpoint(), sampler); !is_written)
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

bool Checkpointer::is_due(const graft_sampler &sampler) {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return false;
  stop_writing();
  if (schedule_.needs_trial(clock_.seconds()))
    try_machine(sampler);
  return schedule_.is_due(clock_.seconds(), bytes_now(sampler));
}

// One rank pauses only to copy its state. With more, the state is also written during the pause.
void Checkpointer::try_machine(const graft_sampler &sampler) {
  const Stopwatch clock;
  const std::vector<char> bytes(static_cast<size_t>(std::min(bytes_now(sampler).whole, 8e6)), 1);
  const double copying = clock.seconds();
  const double before = processor_seconds_of_thread();
  {
    WordWriter writer(request_.checkpoint());
    writer.add_section(bytes);
    writer.flush();
  }
  const double processor =
      has_spare_core(problem_, sampler) ? 0 : processor_seconds_of_thread() - before;
  const double pause = sampler.ranks->size() == 1 ? copying : clock.seconds() - processor;
  schedule_.spend(clock.seconds());
  schedule_.note_trial(static_cast<double>(bytes.size()), {pause, processor, 0});
}

void Checkpointer::save_in_background(const graft_sampler &sampler) {
  const double start = clock_.seconds();
  writer_ = begin(request_.checkpoint(), sampler);
  if (!writer_)
    return;
  const auto finish = [this, start, pause = clock_.seconds() - start, bytes = bytes_now(sampler),
                       is_free = has_spare_core(problem_, sampler),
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

WordWriter::Status Checkpointer::save_now(const std::string &path, const graft_sampler &sampler) {
  const std::unique_ptr<WordWriter> writer = begin(path, sampler);
  std::string failure = writer ? writer->finish(is_abandoned_).failure : "";
  sampler.ranks->share(failure);
  return {failure.empty(), failure};
}

void Checkpointer::require_saved(const graft_sampler &sampler) {
  stop_writing();
  if (const auto [is_written, failure] = save_now(request_.checkpoint(), sampler); !is_written)
    throw Error(GRAFT_INVALID_ARGUMENT, failure, "; any earlier checkpoint can still be resumed");
}

// The outline is packed only now, so that this too counts as the checkpoint's time.
std::unique_ptr<WordWriter> Checkpointer::begin(const std::string &path,
                                                const graft_sampler &sampler) {
  if (std::exchange(outlined_replicates_, finished_.replicates()) != finished_.replicates())
    outline_ = outline_of(finished_);
  return begin_checkpoint(path, record, sampler, outline_, finished_);
}

CheckpointBytes Checkpointer::bytes_now(const graft_sampler &sampler) const {
  return checkpoint_bytes(sampler, sampler.sampler->progress().open.has_value(),
                          finished_.replicates());
}

} // namespace graft::io
