#include "io/run.hpp"

#include "core/output_file.hpp"
#include "io/checkpoint/checkpointer.hpp"
#include "sampler/moves/move_kinds.hpp"

#include <filesystem>
#include <unistd.h>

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

void remove_files(std::initializer_list<std::string> paths) {
  for (const std::string &path : paths)
    std::remove(path.c_str());
}

class Run {
public:
  Run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
      Observer &observer)
      : problem_(problem), request_(request), ranks_(*problem.options->ranks), stop_(stop),
        observer_(observer), identity_(problem), result_(problem),
        checkpointer_(problem, request, result_, observer) {}

  Outcome operator()() {
    require_same_problem();
    if (ranks_.is_root())
      claim_output();
    if (ranks_.roots(earlier_ && earlier_->finished))
      return shared(ranks_.is_root() ? repeat_verdict() : Outcome{});

    std::optional<SamplerState> state = load_checkpoint();
    if (ranks_.is_root())
      result_.reserve(problem_);
    const size_t first = ranks_.roots(result_.replicates());
    for (size_t replicate = first; replicate < problem_.replicates; ++replicate) {
      const Handle<graft_sampler> sampler = start(problem_, replicate, state ? &*state : nullptr);
      if (replicate == first)
        settle_in(*sampler);
      observer_.started(*sampler, replicate, state.has_value());
      const bool is_saved = state && state->progress.is_done();
      state.reset();
      if (!finish(*sampler))
        return {Outcome::Kind::stopped};
      // Predictions would fail at the first, and the writing after the last.
      if (!is_saved && (replicate == 0 || replicate + 1 == problem_.replicates))
        checkpointer_.save_finished(*sampler);
      keep_replicate(*sampler);
    }
    observer_.ending();
    return shared(ranks_.is_root() ? write() : Outcome{});
  }

private:
  void require_same_problem() const {
    std::string roots = identity_.text();
    ranks_.share(roots);
    const std::string change =
        ranks_.is_root() ? "" : identity_.difference_from(Identity(roots), problem_);
    if (!change.empty())
      throw input_error({problem_.place.path}, "the problem is not that of rank 0: ", change);
  }

  // The files are looked at again once no other run can change them.
  void claim_output() {
    const auto is_finished = [&] {
      earlier_ = std::make_unique<EarlierFiles>(request_, identity_, problem_);
      return earlier_->finished.has_value();
    };
    if (request_.resume && !fs::exists(request_.checkpoint()) && is_finished())
      return;
    output_ = std::make_unique<OutputFile>(request_.output);
    if (is_finished())
      return;
    require_room_for_result(problem_);
    output_->reserve(result_bytes(problem_));
    checkpointer_.record.may_replace = earlier_->may_replace;
  }

  Outcome repeat_verdict() const {
    remove_files({request_.checkpoint()});
    const Verdict verdict = earlier_->finished.value_or(Verdict{});
    return {Outcome::Kind::found_finished, verdict.warning, verdict.prediction_failure,
            earlier_->is_limit_raised};
  }

  std::optional<SamplerState> load_checkpoint() {
    Checkpoint *checkpoint = earlier_ && earlier_->checkpoint ? &*earlier_->checkpoint : nullptr;
    if (!ranks_.roots(checkpoint != nullptr))
      return std::nullopt;
    if (checkpoint != nullptr && checkpoint->finished.replicates() != 0)
      result_ = std::move(checkpoint->finished);
    return Checkpoint::read_state(checkpoint, ranks_, problem_.options->values.samples);
  }

  // Only a sampler completes the identity.
  void settle_in(const graft_sampler &sampler) {
    const bool has_gone_back = ranks_.roots(earlier_ && earlier_->is_limit_raised);
    identity_.default_max_steps =
        static_cast<std::int64_t>(traits_of(sampler.sampler->progress().move).max_steps);
    if (earlier_)
      identity_.probe = earlier_->checkpoint ? Identity(earlier_->checkpoint->record.identity).probe
                                             : Probe(problem_, sampler);
    checkpointer_.record.identity = identity_.text();
    require_same_problem();
    if (ranks_.is_root())
      take_over_files(sampler);
    if (has_gone_back)
      checkpointer_.leave_limit_behind(sampler);
  }

  // No earlier file is touched until the run has started, and has room for its checkpoints. A new
  // one is written beside the last, and its finished replicates are smaller than the result.
  void take_over_files(const graft_sampler &sampler) {
    const double largest = checkpoint_bytes(sampler, true, 0).state +
                           (problem_.replicates > 1 ? result_bytes(problem_) : 0);
    const bool has_one = earlier_->checkpoint && fs::exists(request_.checkpoint());
    OutputFile(request_.checkpoint()).reserve((has_one ? 1 : 2) * largest);

    if (!earlier_->checkpoint)
      remove_files({request_.limit_checkpoint(), request_.checkpoint()});
    checkpointer_.has_met_limit = fs::exists(request_.limit_checkpoint());
    earlier_.reset();
  }

  // Returns false if it was stopped. The steps between two pauses take about a fifth of a second,
  // and their number does not change the samples.
  bool finish(const graft_sampler &handle) {
    constexpr double pause_interval = 0.2;
    Sampler &sampler = *handle.sampler;
    for (double most_steps = 1; checkpointer_.pause(handle, stop_);) {
      if (sampler.progress().is_done())
        return true;
      const Stopwatch clock;
      if (const size_t steps = sampler.advance(ranks_.roots(static_cast<size_t>(most_steps))))
        most_steps =
            std::clamp(pause_interval * static_cast<double>(steps) / clock.seconds(), 1.0, 1e6);
      observer_.advanced(handle);
    }
    return false;
  }

  void keep_replicate(const graft_sampler &sampler) {
    if (!ranks_.is_root()) {
      help_with_replicate(problem_, &sampler);
      return;
    }
    result_.add_replicate(problem_, &sampler);
    result_.problem = problem_.text;
    result_.seed = static_cast<std::int64_t>(sampler.options.seed);
    if (result_.replicates() == problem_.replicates)
      result_.identity = finished_identity(sampler);
    result_.ranks = static_cast<std::int64_t>(ranks_.size());
  }

  // Posterior samples are the keenest probe, but a model that fails on them must not cost them.
  std::string finished_identity(const graft_sampler &sampler) const {
    try {
      Identity identity = identity_;
      identity.probe = Probe(problem_, sampler);
      return identity.text();
    } catch (const Error &) {
      return identity_.text();
    }
  }

  Outcome write() {
    checkpointer_.stop_writing();
    result_.compare_replicates();
    const std::vector<char> image = image_of(result_);
    output_->write(image.data(), image.size());
    if (!checkpointer_.record.may_replace && fs::exists(request_.output)) {
      std::string aside = detail::join(request_.output, '.', getpid());
      while (fs::exists(aside))
        aside += ".new";
      output_->commit(aside);
      throw input_error({request_.output}, "appeared during the run, so the result is in ", aside);
    }
    output_->commit(request_.output);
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
  Observer &observer_;
  Identity identity_;
  Result result_; // which only the root fills

  // Of the root only.
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<EarlierFiles> earlier_; // until the run has started

  Checkpointer checkpointer_; // whose thread must end before the result and the output's lock do
};

} // namespace

// A model may call chdir at any time, so the run has its output by the whole path. Errors name it
// as it was given.
Outcome run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
            Observer &observer) {
  const StartingPoint start;
  Request whole = request;
  whole.output = start.fixed(request.output);
  const InOtherDirectory sampling(problem.model_directory);
  Outcome outcome{};
  problem.options->ranks->together([&] {
    try {
      outcome = Run(problem, whole, stop, observer)();
    } catch (const Error &error) {
      throw Error(error.status(), start.as_given(error.what()));
    }
  });
  return outcome;
}

} // namespace graft::io
