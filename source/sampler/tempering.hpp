// CATMIP (Minson, Simons and Beck, 2013): carries a population from the prior to the posterior
// through the densities prior * likelihood^beta. Only scalars leave the executor during a stage.
#pragma once

#include "sampler/gaussian_walk.hpp"
#include "sampler/moments.hpp"
#include "sampler/random_walk.hpp"
#include "sampler/sampler.hpp"
#include "sampler/tuning.hpp"
#include "sampler/weights.hpp"

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

namespace graft {

template <class Exec>
class Tempering final : public Sampler {
public:
  using MakeModel = std::function<std::unique_ptr<Model>(Exec &)>;

  Tempering(const MakeModel &make_model, const Prior &prior, const SamplerOptions &options,
            std::shared_ptr<const Communicator> communicator)
      : communicator_(std::move(communicator)), options_(options), model_(make_model(exec_)),
        population_(exec_, *model_, prior, first_sample(1) - first_sample()),
        start_(start_buffer_.matrix(prior.size(), population_.size())),
        weights_(exec_, *communicator_, population_), moments_(exec_, *communicator_, prior),
        move_(choose_move()) {
    progress_.scale = initial_scale(prior.size());
    population_.draw_from_prior(stream(Purpose::prior), first_sample());
    non_finite_ = take_non_finite_count();
  }

  void iterate() override {
    if (progress_.is_done())
      return;
    if (interrupted_)
      throw Error(GRAFT_INVALID_ARGUMENT, "an earlier stage failed, so this run cannot go on");
    interrupted_ = true;
    const auto started = std::chrono::steady_clock::now();
    exec_.activate();

    const Reweighting reweighting = weights_.raise(progress_.beta());
    moments_.update(population_.x(), weights_.values(), reweighting.effective_samples, start_);
    weights_.resample(stream(Purpose::resample).uniform({0, 0, 0}), start_);
    Stage stage = move_population(reweighting.beta);

    stage.effective_samples = reweighting.effective_samples;
    stage.non_finite = std::exchange(non_finite_, 0) + take_non_finite_count();
    stage.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    progress_.log_evidence += reweighting.log_mean_weight;
    progress_.stages.push_back(stage);
    interrupted_ = false;
  }

  const Progress &progress() const override { return progress_; }

  SamplerState export_state() override {
    if (interrupted_)
      throw Error(GRAFT_INCOMPLETE, "a stage failed, so there is no population to give");
    exec_.activate();
    return {progress_, to_host(exec_, moments_.factor()), to_host(exec_, population_.x()),
            to_host(exec_, likelihoods()), non_finite_};
  }

  void restore(const SamplerState &state) override {
    interrupted_ = true;
    exec_.activate();
    restore_array(state.factor, moments_.factor());
    restore_array(state.samples, population_.x());
    restore_array(state.log_likelihood, likelihoods());
    exec_.synchronize();
    progress_ = state.progress;
    non_finite_ = state.non_finite;
    interrupted_ = false;
  }

private:
  // Moves in bursts, adapting the scale between them, until the samples have left their start.
  Stage move_population(double beta) {
    const size_t n = population_.parameters();
    const auto samples = static_cast<double>(options_.samples);
    move_->begin({beta, moments_.mean(), moments_.factor(),
                  MoveStreams(options_.seed, options_.replicate, stage_number(), first_sample())});
    Stage stage{};
    stage.beta = beta;
    stage.correlation = 1;
    double accepted_per_sample = 0;
    while (const size_t steps = next_burst(stage, progress_, options_, n)) {
      const size_t accepted = move_->advance({stage.steps, steps, progress_.scale});
      const double per_sample = communicator_->sum(static_cast<double>(accepted)) / samples;
      progress_.scale = adapt_scale(progress_.scale, per_sample / static_cast<double>(steps), n);
      accepted_per_sample += per_sample;
      stage.steps += steps;
      stage.correlation = moments_.correlation(start_, population_.x());
    }
    stage.acceptance = accepted_per_sample / static_cast<double>(stage.steps);
    return stage;
  }

  std::unique_ptr<Move> choose_move() {
    if (model_->gaussian_form() != nullptr)
      return std::make_unique<GaussianWalk<Exec>>(exec_, population_);
    return std::make_unique<RandomWalk<Exec>>(exec_, population_);
  }

  // The global index of the first sample of this rank, or of a later one.
  size_t first_sample(size_t ranks_ahead = 0) const {
    return options_.samples * (communicator_->rank() + ranks_ahead) / communicator_->size();
  }

  std::uint32_t stage_number() const { return static_cast<std::uint32_t>(progress_.stages.size()); }

  RandomStream stream(Purpose purpose) const {
    return {options_.seed, options_.replicate, stage_number(), purpose};
  }

  size_t take_non_finite_count() {
    const auto count = static_cast<double>(population_.take_non_finite_count());
    return static_cast<size_t>(communicator_->sum(count));
  }

  Matrix likelihoods() const { return as_row(population_.log_likelihood(), population_.size()); }

  void restore_array(const std::vector<double> &from, Matrix to) {
    if (from.size() != to.rows * to.columns)
      throw Error(GRAFT_SHAPE_MISMATCH, "the state has other numbers of parameters or samples");
    exec_.copy(ConstMatrix(from.data(), to.rows, to.columns), to);
  }

  Exec exec_;
  std::shared_ptr<const Communicator> communicator_;
  SamplerOptions options_;
  Progress progress_;
  size_t non_finite_ = 0;
  bool interrupted_ = false;
  std::unique_ptr<Model> model_;
  Population<Exec> population_;
  Buffer<Exec> start_buffer_;
  Matrix start_; // the samples as resampling left them
  Weights<Exec> weights_;
  Moments<Exec> moments_;
  std::unique_ptr<Move> move_;
};

} // namespace graft
