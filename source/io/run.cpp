#include "io/run.hpp"

#include "core/stopwatch.hpp"
#include "io/checkpoint_schedule.hpp"
#include "io/hdf5.hpp"
#include "io/output_file.hpp"
#include "sampler/move_kinds.hpp"

#include <hdf5_hl.h>

#include <filesystem>
#include <utility>

namespace graft::io {
namespace {

namespace fs = std::filesystem;

// Some faults of the input show only now. A restored run keeps its move, even where auto would now
// choose another.
Handle<graft_sampler> start(const Problem &problem, size_t replicate, const SamplerState *state) {
  graft_sampler_options options = *problem.options;
  options.values.replicate = replicate;
  if (state != nullptr) {
    options.values.skips_first_likelihoods = true;
    options.values.move = state->progress.move;
  }
  try {
    Handle<graft_sampler> sampler =
        problem.cascades.empty()
            ? allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), &options)
            : allocate(graft_sampler_alloc_cascade, problem.model.get(), problem.prior.get(),
                       &options, problem.cascades[replicate].get());
    sampler->options.move = problem.options->values.move; // for the advice that it gives
    if (state != nullptr)
      sampler->sampler->restore(*state);
    return sampler;
  } catch (const Error &error) {
    if (error.status() == GRAFT_INVALID_ARGUMENT || error.status() == GRAFT_SHAPE_MISMATCH)
      throw input_error(problem.place, state != nullptr ? "cannot resume: " : "", error.what());
    throw;
  }
}

std::vector<char> image_of(const Result &result) {
  const hdf5::Object file = hdf5::create_in_memory();
  write_result(file, result);
  return image_of(file);
}

Result result_in(std::vector<char> &image) {
  return read_result(hdf5::Object(H5LTopen_file_image(image.data(), image.size(), 0),
                                  "open the finished replicates"));
}

void remove_files(std::initializer_list<std::string> paths) {
  for (const std::string &path : paths)
    std::remove(path.c_str());
}

class Run {
public:
  Run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
      Observer &observer)
      : problem_(problem), request_(request), ranks_(*problem.options->ranks), stop_(stop),
        on_any_rank_(observer), observer_(ranks_.is_root() ? observer : nobody_),
        identity_(problem), result_(problem) {}

  Outcome operator()() {
    require_same_problem();
    if (ranks_.is_root())
      claim_output();
    if (ranks_.roots(earlier_ && earlier_->finished))
      return shared(ranks_.is_root() ? repeat_verdict() : Outcome{});

    std::optional<SamplerState> state = load_checkpoint();
    for (size_t replicate = ranks_.roots(result_.replicates()); replicate < problem_.replicates;
         ++replicate) {
      const Handle<graft_sampler> sampler = start(problem_, replicate, state ? &*state : nullptr);
      const bool has_gone_back = ranks_.roots(earlier_ && earlier_->is_limit_raised);
      if (earlier_)
        take_over_files(*sampler);
      if (has_gone_back)
        leave_limit_behind(*sampler);
      observer_.started(*sampler, replicate, state.has_value());
      state.reset();
      if (!finish(*sampler))
        return {Outcome::Kind::stopped};
      if (replicate + 1 == problem_.replicates)
        on_any_rank_.ending();
      keep_replicate(*sampler);
    }
    return shared(ranks_.is_root() ? write() : Outcome{});
  }

private:
  void require_same_problem() const {
    std::string roots = identity_.text();
    ranks_.share(roots);
    if (const std::string change = identity_.change_since(Identity(roots)); !change.empty())
      throw input_error({problem_.place.path}, "the problem is not that of rank 0, where ", change);
  }

  // The files are looked at again once no other run can change them.
  void claim_output() {
    for (const Input &input : problem_.inputs)
      if (std::error_code ignored; fs::equivalent(input.path, request_.output, ignored))
        throw input_error({request_.output}, "is an input of this problem; choose another name");
    if (request_.resume && !fs::exists(request_.checkpoint()) &&
        earlier_.emplace(request_, identity_).finished)
      return;
    OutputFile &output = output_.emplace(request_.output);
    if (earlier_.emplace(request_, identity_).finished)
      return;
    require_room_for_result(problem_);
    output.reserve(result_bytes(problem_));
    record_.may_replace = earlier_->may_replace;
  }

  Outcome repeat_verdict() const {
    remove_files({request_.checkpoint()});
    return {Outcome::Kind::found_finished, earlier_->finished->warning,
            earlier_->finished->prediction_failure, earlier_->is_limit_raised};
  }

  std::optional<SamplerState> load_checkpoint() {
    Checkpoint *checkpoint = earlier_ && earlier_->checkpoint ? &*earlier_->checkpoint : nullptr;
    if (!ranks_.roots(checkpoint != nullptr))
      return std::nullopt;
    if (checkpoint != nullptr && !checkpoint->record.finished.empty()) {
      record_.finished = std::move(checkpoint->record.finished);
      result_ = result_in(record_.finished);
    }
    return Checkpoint::read_state(checkpoint, ranks_, problem_.options->values.samples);
  }

  // No earlier file is touched until the run has started, and has room for its checkpoints. A new
  // one is written beside the last.
  void take_over_files(const graft_sampler &sampler) {
    identity_.default_max_steps =
        static_cast<std::int64_t>(traits_of(sampler.sampler->progress().move).max_steps);
    record_.identity = identity_.text();
    const auto replicates = static_cast<double>(problem_.replicates);
    const double largest = checkpoint_bytes({}, sampler, true) +
                           result_bytes(problem_) * (replicates - 1) / replicates;
    OutputFile(request_.checkpoint()).reserve((earlier_->checkpoint ? 1 : 2) * largest);

    if (!earlier_->checkpoint)
      remove_files({request_.limit_checkpoint(), request_.checkpoint()});
    has_met_limit_ = fs::exists(request_.limit_checkpoint());
    earlier_.reset();
  }

  void leave_limit_behind(const graft_sampler &sampler) {
    require_saved(sampler, "");
    if (ranks_.is_root())
      remove_files({request_.limit_checkpoint()});
    has_met_limit_ = false;
  }

  // Returns false if it was stopped. The steps between two pauses take about a fifth of a second,
  // and their number does not change the samples.
  bool finish(const graft_sampler &handle) {
    constexpr double pause_interval = 0.2;
    Sampler &sampler = *handle.sampler;
    for (double most_steps = 1; !sampler.progress().is_done();) {
      if (sampler.is_at_limit() && !ranks_.roots(std::exchange(has_met_limit_, true)))
        save(request_.limit_checkpoint(), handle);
      if (!pause(handle))
        return false;
      const Stopwatch clock;
      if (const size_t steps = sampler.advance(ranks_.roots(static_cast<size_t>(most_steps))))
        most_steps =
            std::clamp(pause_interval * static_cast<double>(steps) / clock.seconds(), 1.0, 1e6);
      observer_.advanced(handle);
    }
    return true;
  }

  // A checkpoint that fails is no reason to end the run, whose result has its room.
  bool pause(const graft_sampler &sampler) {
    enum Need { nothing, checkpoint, stop };
    const bool is_due = ranks_.is_root() && is_checkpoint_due(sampler);
    const auto need = static_cast<Need>(ranks_.max(stop_ ? stop : is_due ? checkpoint : nothing));
    if (need == checkpoint)
      save(request_.checkpoint(), sampler);
    if (need != stop)
      return true;
    on_any_rank_.ending();
    require_saved(sampler, "stopped without a new checkpoint: ");
    return false;
  }

  bool is_checkpoint_due(const graft_sampler &sampler) {
    if (schedule_.needs_trial(clock_.seconds())) {
      const Stopwatch trial;
      const double bytes = rehearse_checkpoint(request_.checkpoint(), bytes_now(sampler));
      schedule_.note_trial(trial.seconds(), bytes);
    }
    return schedule_.is_due(clock_.seconds(), bytes_now(sampler));
  }

  void require_saved(const graft_sampler &sampler, const char *consequence) const {
    if (const std::string failure = write_checkpoint(request_.checkpoint(), record_, sampler);
        !failure.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, consequence, failure);
  }

  void save(const std::string &path, const graft_sampler &sampler) {
    const double start = clock_.seconds();
    const std::string failure = write_checkpoint(path, record_, sampler);
    schedule_.note(start, clock_.seconds(), bytes_now(sampler));
    observer_.checkpointed(clock_.seconds() - start, failure);
  }

  double bytes_now(const graft_sampler &sampler) const {
    return checkpoint_bytes(record_, sampler, sampler.sampler->progress().open.has_value());
  }

  void keep_replicate(const graft_sampler &sampler) {
    if (!ranks_.is_root()) {
      check(graft_sampler_samples(&sampler, nullptr, nullptr));
      return;
    }
    result_.add_replicate(problem_, &sampler);
    result_.problem = problem_.text;
    result_.seed = static_cast<std::int64_t>(sampler.options.seed);
    result_.identity = record_.identity;
    result_.ranks = static_cast<std::int64_t>(ranks_.size());
    if (result_.replicates() < problem_.replicates)
      record_.finished = image_of(result_);
  }

  Outcome write() {
    record_.finished = {};
    result_.compare_replicates();
    const std::vector<char> image = image_of(result_);
    output_->write(image.data(), image.size());
    output_->commit();
    remove_files({request_.checkpoint()});
    if (result_.warning.empty())
      remove_files({request_.limit_checkpoint()});
    return {Outcome::Kind::written, result_.warning, result_.prediction_failure, false,
            std::move(result_)};
  }

  Outcome shared(Outcome outcome) const {
    outcome.kind = ranks_.roots(outcome.kind);
    outcome.could_go_on = ranks_.roots(outcome.could_go_on);
    ranks_.share(outcome.warning);
    ranks_.share(outcome.prediction_failure);
    return outcome;
  }

  const Problem &problem_;
  const Request &request_;
  const Communicator &ranks_;
  const std::atomic<bool> &stop_;
  Observer nobody_;
  Observer &on_any_rank_, &observer_;
  Identity identity_;

  // Of the root only.
  std::optional<OutputFile> output_;
  std::optional<EarlierFiles> earlier_; // until the run has started
  RunRecord record_;
  Result result_;
  Stopwatch clock_;
  CheckpointSchedule schedule_;
  bool has_met_limit_ = false;
};

} // namespace

Outcome run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
            Observer &observer) {
  Outcome outcome{};
  problem.options->ranks->together([&] { outcome = Run(problem, request, stop, observer)(); });
  return outcome;
}

} // namespace graft::io
