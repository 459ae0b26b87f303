// CATMIP (Minson, Simons and Beck, 2013): carries a population from the prior to the posterior
// through the densities prior * likelihood^beta. No sample leaves the executor during a stage.
#pragma once

#include "sampler/convergence.hpp"
#include "sampler/make_move.hpp"
#include "sampler/mixing.hpp"
#include "sampler/move_kinds.hpp"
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
      : communicator_(std::move(communicator)), options_(options),
        model_(make_model(exec_)), progress_{choose_move(options.move, *model_), {}},
        population_(exec_, *model_, prior, size_that_fits(prior.size())),
        weights_(exec_, *communicator_, population_), mixing_(exec_, *communicator_, population_),
        move_(make_move(progress_.move, exec_, *communicator_, population_)) {
    exec_.use_threads(options.threads);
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

    const Reweighting reweighting =
        weights_.raise(progress_.beta(), progress_.stages.size() + 1 >= options_.max_stages);
    weights_.resample(stream(Purpose::resample).uniform({0, 0, 0}), mixing_.scratch());
    Stage stage = move_population(reweighting);

    stage.non_finite = std::exchange(non_finite_, 0) + take_non_finite_count();
    stage.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    progress_.log_evidence += reweighting.log_mean_weight;
    progress_.stages.push_back(stage);
    interrupted_ = false;
  }

  const Progress &progress() const override { return progress_; }

  void copy_samples(Matrix samples, Matrix log_likelihood) override {
    require_population();
    const Matrix rows(mixing_.scratch().data, samples.rows, samples.columns);
    transpose(exec_, population_.x(), rows);
    exec_.copy(rows, samples);
    exec_.copy(as_column(population_.log_likelihood(), log_likelihood.rows), log_likelihood);
    exec_.synchronize();
  }

  SamplerState export_state() override {
    require_population();
    std::vector<std::vector<double>> adaptation;
    for (const Matrix array : move_->adaptation())
      adaptation.push_back(to_host(exec_, array));
    return {progress_, adaptation, to_host(exec_, population_.x()), to_host(exec_, likelihoods()),
            non_finite_};
  }

  void restore(const SamplerState &state) override {
    interrupted_ = true;
    exec_.activate();
    const std::vector<Matrix> adaptation = move_->adaptation();
    if (state.progress.move != progress_.move || state.adaptation.size() != adaptation.size())
      throw Error(GRAFT_SHAPE_MISMATCH, "the state is that of another move");
    for (size_t k = 0; k < adaptation.size(); ++k)
      restore_array(state.adaptation[k], adaptation[k]);
    restore_array(state.samples, population_.x());
    restore_array(state.log_likelihood, likelihoods());
    exec_.synchronize();
    progress_ = state.progress;
    non_finite_ = state.non_finite;
    interrupted_ = false;
  }

private:
  void require_population() {
    if (interrupted_)
      throw Error(GRAFT_INCOMPLETE, "a stage failed, so there is no population to give");
    exec_.activate();
  }

  // Moves in bursts until the samples have left their start.
  Stage move_population(const Reweighting &reweighting) {
    move_->begin({reweighting.beta, options_.samples, reweighting.effective_samples,
                  mixing_.mark_start(),
                  MoveStreams(options_.seed, options_.replicate, stage_number(), first_sample())});
    Stage stage{};
    stage.beta = reweighting.beta;
    stage.effective_samples = reweighting.effective_samples;
    double accepted_per_sample = 0;
    while (const size_t steps = next_burst(stage, progress_, options_)) {
      accepted_per_sample += move_->advance(steps) * static_cast<double>(steps);
      stage.steps += steps;
      const auto memory = mixing_.measure();
      stage.correlation = memory.correlation;
      stage.drift = memory.drift;
    }
    stage.acceptance = accepted_per_sample / static_cast<double>(stage.steps);
    return stage;
  }

  // This rank's number of samples, once it is clear that there is room for them.
  size_t size_that_fits(size_t parameters) const {
    const size_t size = first_sample(1) - first_sample();
    require_memory<Exec>(bytes_needed(progress_.move, parameters, size), size, " samples of ",
                         parameters, " parameters");
    return size;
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
  size_t non_finite_ = 0;
  bool interrupted_ = false;
  std::unique_ptr<Model> model_;
  Progress progress_;
  Population<Exec> population_;
  Weights<Exec> weights_;
  Mixing<Exec> mixing_;
  std::unique_ptr<Move> move_;
};

} // namespace graft
