// CATMIP (Minson, Simons and Beck, 2013): carries a population from the prior to the posterior
// through the densities prior * likelihood^beta.
#pragma once

#include "core/stopwatch.hpp"
#include "sampler/convergence.hpp"
#include "sampler/mixing.hpp"
#include "sampler/model_error.hpp"
#include "sampler/moves/table.hpp"
#include "sampler/penalties.hpp"
#include "sampler/resampling.hpp"
#include "sampler/state.hpp"
#include "sampler/weights.hpp"

#include <functional>
#include <memory>
#include <utility>

namespace graft {

template <class Exec>
class Tempering final : public Sampler {
public:
  using MakeTarget = std::function<Target(Exec &)>;

  Tempering(const MakeTarget &make_target, const Inversion &inversion,
            const SamplerOptions &options, std::shared_ptr<const Communicator> communicator)
      : communicator_(std::move(communicator)),
        options_(options), split_{options.samples, communicator_->size()},
        first_stage_(inversion.first_stage()), has_user_model_(inversion.has_user_model()),
        target_(make_target(exec_)), progress_{common_move(inversion.prior), {}},
        population_(exec_, *target_.tempered, inversion.prior, size_that_fits(inversion),
                    target_.background.get(), split_.piece(0, communicator_->rank())),
        weights_(exec_, *communicator_, population_),
        resampling_(exec_, *communicator_, population_, split_),
        mixing_(exec_, *communicator_, population_),
        model_errors_(exec_, *communicator_, population_, target_.anchors),
        penalties_(exec_, *communicator_, population_, inversion, target_, options_,
                   mixing_.start()),
        keeper_(exec_, *communicator_, population_, mixing_, target_.anchors) {
    exec_.use_threads(options.threads);
    Start<Exec>(exec_, *communicator_, population_, options_, first_stage_, first_sample())
        .draw(inversion, target_);
    if (target_.background)
      measure_model_priors(inversion);
    progress_.log_evidence = inversion.inherited_evidence();
    move_ = Moves::make(progress_.move, exec_, *communicator_, population_);
    model_errors_.place();
    fill(exec_, likelihoods(), 0.0);
    if (!options.skips_first_likelihoods && !options.is_prior_only) {
      population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
      penalties_.inspect(progress_);
    }
    population_.take_evaluation_count();
    non_finite_ = take_non_finite_count();
    keeper_.keep_adaptation(*move_);
  }

  size_t advance(size_t most_steps) override {
    if (progress_.is_done())
      return 0;
    if (std::exchange(interrupted_, true))
      throw Error(GRAFT_INVALID_ARGUMENT, "an earlier stage failed, so this run cannot go on");
    exec_.activate();
    size_t steps = 0;
    if (options_.is_prior_only) // the first population is the answer
      progress_.stages.push_back({1, static_cast<double>(options_.samples), 0, 0, 0, 0, 0, 0, 0});
    else if (progress_.is_searching() && !penalties_.is_over(progress_.floor))
      steps = search(most_steps);
    else
      steps = advance_stage(most_steps);
    interrupted_ = false;
    return steps;
  }

  const Progress &progress() const override { return progress_; }
  bool is_at_limit() const override { return graft::is_at_limit(progress_, options_); }

  void copy_samples(Matrix samples, Matrix log_likelihood) override {
    require_population();
    if (progress_.open) // whose start lies in the scratch
      throw Error(GRAFT_INCOMPLETE, "a stage is under way");
    const Matrix rows(mixing_.scratch().data, samples.rows, samples.columns);
    const ConstMatrix x = population_.x();
    const Marginal *prior = population_.prior();
    exec_.for_each(rows.rows, rows.columns, [=] GRAFT_HOST_DEVICE(size_t j, size_t i) {
      rows(j, i) = prior[i].transform.value(x(i, j));
    });
    exec_.copy(rows, samples);

    const Matrix total = as_row(mixing_.scratch().data, log_likelihood.rows);
    fill(exec_, total, 0.0);
    if (target_.settled && total.columns != 0)
      target_.settled->log_likelihood(x, total.data);
    add(exec_, likelihoods(), total);
    exec_.copy(as_column(total.data, log_likelihood.rows), log_likelihood);
    exec_.synchronize();
  }

  std::vector<double> anchor(size_t part) const override {
    for (const Anchor &anchor : target_.anchors)
      if (anchor.index == part)
        return anchor.part.anchor;
    return {};
  }

  size_t state_size(bool in_open_stage) override {
    return keeper_.size(*move_, in_open_stage, options_.samples);
  }

  SamplerState export_state() override {
    require_population();
    non_finite_ += take_non_finite_count();
    SamplerState state{progress_, non_finite_};
    keeper_.export_to(state, *move_);
    return state;
  }

  void restore(const SamplerState &state) override {
    interrupted_ = true;
    exec_.activate();
    if (state.progress.move != progress_.move)
      throw Error(GRAFT_SHAPE_MISMATCH, "the state is that of another move");
    progress_ = state.progress;
    population_.set_floor(progress_.floor.level);
    keeper_.restore(state, *move_, [this](const Stage &stage) { begin_moves(stage); });
    if (has_user_model_ && !options_.is_prior_only)
      keeper_.require_same_likelihoods(options_.samples);
    population_.take_evaluation_count();
    population_.take_non_finite_count();
    non_finite_ = state.non_finite;
    interrupted_ = false;
  }

private:
  void require_population() {
    if (interrupted_)
      throw Error(GRAFT_INCOMPLETE, "a stage failed, so there is no population to give");
    exec_.activate();
  }

  size_t search(size_t most_rounds) {
    const Stopwatch clock;
    const size_t rounds = penalties_.search(progress_.floor, most_rounds);
    progress_.floor.evaluations += take_evaluations();
    progress_.floor.seconds += clock.seconds();
    return rounds;
  }

  size_t advance_stage(size_t most_steps) {
    const Stopwatch clock;
    const bool was_open = progress_.open.has_value();
    OpenStage &stage = was_open ? *progress_.open : open_stage();
    if (was_open && stage.burst == 0)
      stage.burst = next_burst(stage.record, progress_, options_);
    const size_t steps = stage.burst != 0 ? move_samples(stage, most_steps) : 0;
    stage.record.evaluations += take_evaluations();
    stage.record.seconds += clock.seconds();
    if (was_open && steps == 0)
      close_stage(stage);
    return steps;
  }

  std::string common_move(const Prior &prior) const {
    const MoveTarget target{*target_.tempered, target_.background.get(), prior};
    return choose_move(options_.move, target, *communicator_).name;
  }

  void measure_model_priors(const Inversion &inversion) {
    const std::vector<double> sd = mixing_.mark_start().sd;
    for (const Part &part : inversion.parts)
      for (const size_t i : part.drawn)
        if (part.user && std::isnormal(sd[i]))
          population_.set_prior_sd(i, sd[i]);
  }

  double choose_beta() {
    const bool must_finish = progress_.stages.size() + 1 >= options_.max_stages;
    if (const double *log_weights = penalties_.raise(progress_.floor)) {
      weights_.survey(log_weights);
      return must_finish ? 1 : 0;
    }
    if (!model_errors_.are_fixed())
      return model_errors_.next_beta(progress_, weights_, must_finish);
    weights_.survey(nullptr);
    return must_finish ? 1 : weights_.next_beta(progress_.beta());
  }

  OpenStage &open_stage() {
    const double next_beta = choose_beta();
    const Reweighting reweighting = weights_.raise(progress_.beta(), next_beta);
    resampling_.resample(weights_.values(), stream(Purpose::resample).uniform({0, 0, 0}),
                         mixing_.scratch());
    OpenStage &stage = progress_.open.emplace();
    stage.log_mean_weight = reweighting.log_mean_weight;
    stage.record.beta = reweighting.beta;
    stage.record.effective_samples = reweighting.effective_samples;
    stage.record.evaluations = progress_.stages.empty() ? progress_.floor.evaluations : 0;
    stage.record.seconds = progress_.stages.empty() ? progress_.floor.seconds : 0;
    begin_moves(stage.record);
    return stage;
  }

  void begin_moves(const Stage &stage) {
    const auto [mean, sd] = mixing_.mark_start();
    const bool is_shape_unknown = progress_.stages.empty() && target_.background &&
                                  options_.samples > 8 * population_.parameters();
    move_->begin({stage.beta, options_.samples, stage.effective_samples, sd,
                  MoveStreams(options_.seed, options_.replicate, stage_number(), first_sample()),
                  mean, is_shape_unknown ? 8 : 1});
  }

  // After each burst the move adapts, and the samples show how far they have left their start.
  size_t move_samples(OpenStage &stage, size_t most_steps) {
    const size_t steps =
        std::min(stage.burst - stage.taken, move_->can_pause() ? most_steps : SIZE_MAX);
    move_->take(steps);
    stage.taken += steps;
    if (stage.taken < stage.burst)
      return steps;
    stage.accepted += move_->adapt() * static_cast<double>(stage.burst);
    stage.record.steps += stage.burst;
    stage.record.acceptance = stage.accepted / static_cast<double>(stage.record.steps);
    stage.burst = stage.taken = 0;
    const auto memory = mixing_.measure();
    stage.record.correlation = memory.correlation;
    stage.record.drift = memory.drift;
    return steps;
  }

  void close_stage(OpenStage stage) {
    stage.record.non_finite = std::exchange(non_finite_, 0) + take_non_finite_count();
    progress_.log_evidence += stage.log_mean_weight;
    progress_.stages.push_back(stage.record);
    progress_.open.reset();
    penalties_.inspect(progress_);
    if (progress_.is_searching()) { // what the move has learnt is void too
      move_.reset();
      move_ = Moves::make(progress_.move, exec_, *communicator_, population_);
    }
    keeper_.keep_adaptation(*move_);
  }

  // This rank's number of samples, once it is clear that there is room for them.
  size_t size_that_fits(const Inversion &inversion) const {
    const size_t parameters = inversion.prior.size();
    const size_t size = split_.size(communicator_->rank());
    require_memory<Exec>(
        bytes_needed(move_named(progress_.move), parameters, size, inversion.bulk()), size,
        " samples of ", parameters, " parameters");
    return size;
  }

  size_t first_sample() const { return split_.first(communicator_->rank()); }

  std::uint32_t stage_number() const {
    return first_stage_ + static_cast<std::uint32_t>(progress_.stages.size());
  }

  RandomStream stream(Purpose purpose) const {
    return {options_.seed, options_.replicate, stage_number(), purpose};
  }

  // For each sample.
  double take_evaluations() {
    return static_cast<double>(population_.take_evaluation_count()) /
           static_cast<double>(population_.size());
  }

  size_t take_non_finite_count() {
    const auto count = static_cast<double>(population_.take_non_finite_count());
    return static_cast<size_t>(communicator_->sum(count));
  }

  Matrix likelihoods() const { return as_row(population_.log_likelihood(), population_.size()); }

  Exec exec_;
  std::shared_ptr<const Communicator> communicator_;
  SamplerOptions options_;
  Split split_;
  std::uint32_t first_stage_;
  bool has_user_model_;
  size_t non_finite_ = 0;
  bool interrupted_ = false;
  Target target_;
  Progress progress_;
  Population<Exec> population_;
  Weights<Exec> weights_;
  Resampling<Exec> resampling_;
  Mixing<Exec> mixing_;
  ModelErrors<Exec> model_errors_;
  Penalties<Exec> penalties_;
  StateKeeper<Exec> keeper_;
  std::unique_ptr<Move> move_;
};

} // namespace graft
