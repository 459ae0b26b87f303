#include "io/run.hpp"

#include "core/output_file.hpp"
#include "io/checkpoint/checkpointer.hpp"

#include <graft/ranks.hpp>

#include <filesystem>
#include <unistd.h>
#include <utility>

namespace graft::io {
namespace {

namespace fs = std::filesystem;

void remove_files(std::initializer_list<std::string> paths) {
  for (const std::string &path : paths)
    std::remove(path.c_str());
}

// The library runs the replicates. This keeps their files.
class SavedRun final : public RunObserver {
public:
  SavedRun(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
           Observer &observer)
      : problem_(problem), request_(request), ranks_(*problem.options->ranks), stop_(stop),
        observer_(observer), identity_(problem), result_(problem),
        checkpointer_(request, result_, observer) {}

  RunEnd operator()() {
    require_same_problem();
    if (ranks_.is_root())
      claim_output();
    if (ranks_.roots(earlier_ && earlier_->finished))
      return shared(ranks_.is_root() ? repeat_verdict() : RunEnd{});
    graft_sampler_options options = *problem_.options;
    options.values.replicate = 0; // which the identity does not record
    if (!sample_replicates(*problem_.model, *problem_.prior, options,
                           problem_.earlier_result ? &problem_.earlier : nullptr, result_, *this))
      return {RunEnd::Kind::stopped};
    observer_.ending();
    return shared(ranks_.is_root() ? write() : RunEnd{});
  }

  // The result, the file that HDF5 builds, and its image.
  double copies_of_result() const override { return 3; }

  std::optional<SamplerState> begin() override {
    if (ranks_.is_root())
      output_->reserve(result_bytes(problem_));
    return load_checkpoint();
  }

  // Some faults of the input show only now.
  void refused(const Error &error, bool is_resumed) override {
    if (error.status() == GRAFT_INVALID_ARGUMENT || error.status() == GRAFT_SHAPE_MISMATCH)
      throw input_error(problem_.place, is_resumed ? "cannot resume: " : "", error.what());
  }

  void started(const Replicate &replicate, bool is_resumed) override {
    if (!std::exchange(has_started_, true))
      settle_in(replicate);
    keep_posterior_probe();
    is_saved_ = is_resumed && replicate.progress().is_done();
    observer_.started(replicate, is_resumed);
  }

  bool paused(const Replicate &replicate, bool wants_to_stop) override {
    return checkpointer_.pause(replicate, wants_to_stop || stop_);
  }

  void advanced(const Replicate &replicate) override { observer_.advanced(replicate); }

  // Predictions would fail at the first, and the writing after the last.
  void finished(const Replicate &replicate) override {
    const size_t index = replicate.options.replicate;
    if (!is_saved_ && (index == 0 || index + 1 == replicate.options.replicates))
      checkpointer_.save_finished(replicate);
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
    checkpointer_.record.may_replace = earlier_->may_replace;
  }

  RunEnd repeat_verdict() const {
    remove_files({request_.checkpoint()});
    const StoredVerdict verdict = earlier_->finished.value_or(StoredVerdict{});
    return {RunEnd::Kind::found_finished, verdict.warning, verdict.prediction_failure,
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
  void settle_in(const Replicate &replicate) {
    const bool has_gone_back = ranks_.roots(earlier_ && earlier_->is_limit_raised);
    identity_.default_max_steps = static_cast<std::int64_t>(replicate.default_max_steps);
    if (earlier_)
      identity_.probe = earlier_->checkpoint ? Identity(earlier_->checkpoint->record.identity).probe
                                             : probe_model(*problem_.model, replicate);
    checkpointer_.record.identity = identity_.text();
    if (ranks_.is_root())
      take_over_files(replicate);
    if (has_gone_back)
      checkpointer_.leave_limit_behind(replicate);
  }

  // A checkpoint's own samples may still be far from those of the replicates that have ended.
  void keep_posterior_probe() {
    if (result_.probe.points.empty())
      return;
    identity_.probe = result_.probe;
    checkpointer_.record.identity = identity_.text();
  }

  // No earlier file is touched until the run has started, and has room for its checkpoints. A new
  // one is written beside the last, and its finished replicates are smaller than the result.
  void take_over_files(const Replicate &replicate) {
    const double largest = checkpoint_bytes(replicate, true, 0).state +
                           (replicate.options.replicates > 1 ? result_bytes(problem_) : 0);
    const bool has_one = earlier_->checkpoint && fs::exists(request_.checkpoint());
    OutputFile(request_.checkpoint()).reserve((has_one ? 1 : 2) * largest);

    if (!earlier_->checkpoint)
      remove_files({request_.limit_checkpoint(), request_.checkpoint()});
    checkpointer_.has_met_limit = fs::exists(request_.limit_checkpoint());
    earlier_.reset();
  }

  RunEnd write() {
    checkpointer_.stop_writing();
    keep_posterior_probe();
    result_.identity = checkpointer_.record.identity;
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
    return {RunEnd::Kind::written, result_.warning, result_.prediction_failure, false,
            std::move(result_)};
  }

  RunEnd shared(RunEnd outcome) const {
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
  StoredResult result_; // which only the root fills
  bool has_started_ = false;
  bool is_saved_ = false; // whether a checkpoint has the replicate as it ends

  // Of the root only.
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<EarlierFiles> earlier_; // until the run has started

  Checkpointer checkpointer_; // whose thread must end before the result and the output's lock do
};

} // namespace

// A model may call chdir at any time, so the run has its output by the whole path. Errors name it
// as it was given.
RunEnd run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
           Observer &observer) {
  const StartingPoint start;
  Request whole = request;
  whole.output = start.fixed(request.output);
  const InOtherDirectory sampling(problem.model_directory);
  RunEnd outcome{};
  Ranks(problem.options->ranks).together([&] {
    try {
      outcome = SavedRun(problem, whole, stop, observer)();
    } catch (const Error &error) {
      throw Error(error.status(), start.as_given(error.what()));
    }
  });
  return outcome;
}

} // namespace graft::io
