// CATMIP (Minson, Simons and Beck, 2013): carries a population from the prior to the posterior
// through the densities prior * likelihood^beta. No sample leaves the executor during a stage.
#pragma once

#include "sampler/convergence.hpp"
#include "sampler/make_move.hpp"
#include "sampler/mixing.hpp"
#include "sampler/model_error.hpp"
#include "sampler/move_kinds.hpp"
#include "sampler/start.hpp"
#include "sampler/weights.hpp"

#include <chrono>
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
      : communicator_(std::move(communicator)), options_(options),
        first_stage_(first_stage(inversion)),
        target_(make_target(exec_)), progress_{choose_move(options.move, *target_.tempered,
                                                           target_.background.get(),
                                                           inversion.prior),
                                               {}},
        population_(exec_, *target_.tempered, inversion.prior, size_that_fits(inversion),
                    target_.background.get()),
        weights_(exec_, *communicator_, population_), mixing_(exec_, *communicator_, population_),
        model_errors_(exec_, *communicator_, population_, target_.anchors) {
    exec_.use_threads(options.threads);
    Start<Exec>(exec_, *communicator_, population_, options_, first_stage_, first_sample())
        .draw(inversion, target_);
    if (target_.background)
      measure_model_priors(inversion);
    if (inversion.cascade)
      progress_.log_evidence = inversion.cascade->log_evidence;
    move_ = make_move(progress_.move, exec_, *communicator_, population_);
    model_errors_.place();
    fill(exec_, likelihoods(), 0.0);
    if (!options.skips_first_likelihoods)
      population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
    population_.take_evaluation_count();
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

    const double next_beta = choose_beta();
    const Reweighting reweighting = weights_.raise(progress_.beta(), next_beta);
    weights_.resample(stream(Purpose::resample).uniform({0, 0, 0}), mixing_.scratch());
    Stage stage = move_population(reweighting);

    stage.non_finite = std::exchange(non_finite_, 0) + take_non_finite_count();
    stage.evaluations = (progress_.stages.empty() ? 1 : 0) +
                        static_cast<double>(population_.take_evaluation_count()) /
                            static_cast<double>(population_.size());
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
    const ConstMatrix x = population_.x();
    const Marginal *prior = population_.prior();
    exec_.for_each(rows.rows, rows.columns, [=] GRAFT_HOST_DEVICE(size_t j, size_t i) {
      rows(j, i) = prior[i].warp.value(x(i, j));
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

  SamplerState export_state() override {
    require_population();
    std::vector<std::vector<double>> adaptation;
    for (const Matrix array : move_->adaptation())
      adaptation.push_back(to_host(exec_, array));
    SamplerState state{progress_, adaptation, to_host(exec_, population_.x()),
                       to_host(exec_, likelihoods()), non_finite_};
    for (const Anchor &anchor : target_.anchors)
      state.anchors.push_back(anchor.part.anchor);
    return state;
  }

  void restore(const SamplerState &state) override {
    interrupted_ = true;
    exec_.activate();
    const std::vector<Matrix> adaptation = move_->adaptation();
    if (state.progress.move != progress_.move || state.adaptation.size() != adaptation.size())
      throw Error(GRAFT_SHAPE_MISMATCH, "the state is that of another move");
    for (size_t k = 0; k < adaptation.size(); ++k)
      restore_array(state.adaptation[k], adaptation[k]);
    if (state.anchors.size() != target_.anchors.size())
      throw Error(GRAFT_SHAPE_MISMATCH, "the state has other model errors");
    for (size_t k = 0; k < state.anchors.size(); ++k) {
      Anchor &anchor = target_.anchors[k];
      restore_array(state.anchors[k], as_row(anchor.part.anchor.data(), anchor.part.anchor.size()));
      exec_.synchronize();
      anchor.apply(anchor.part);
    }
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

  // A cascade must not reuse the random numbers of the runs that it starts from. They had fewer
  // settled data sets.
  static std::uint32_t first_stage(const Inversion &inversion) {
    const auto is_settled = [](const Part &part) { return part.role == Part::Role::settled; };
    return static_cast<std::uint32_t>(
               std::count_if(inversion.parts.begin(), inversion.parts.end(), is_settled))
           << 22;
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
    if (!model_errors_.are_fixed())
      return model_errors_.next_beta(progress_, weights_, must_finish);
    weights_.survey(nullptr);
    return must_finish ? 1 : weights_.next_beta(progress_.beta());
  }

  // Moves in bursts until the samples have left their start.
  Stage move_population(const Reweighting &reweighting) {
    const auto [mean, sd] = mixing_.mark_start();
    const bool is_shape_unknown = progress_.stages.empty() && target_.background &&
                                  options_.samples > 8 * population_.parameters();
    move_->begin({reweighting.beta, options_.samples, reweighting.effective_samples, sd,
                  MoveStreams(options_.seed, options_.replicate, stage_number(), first_sample()),
                  mean, is_shape_unknown ? 8 : 1});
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
  size_t size_that_fits(const Inversion &inversion) const {
    const size_t parameters = inversion.prior.size();
    const size_t size = first_sample(1) - first_sample();
    require_memory<Exec>(bytes_needed(progress_.move, parameters, size, inversion.bulk()), size,
                         " samples of ", parameters, " parameters");
    return size;
  }

  // The global index of the first sample of this rank, or of a later one.
  size_t first_sample(size_t ranks_ahead = 0) const {
    return options_.samples * (communicator_->rank() + ranks_ahead) / communicator_->size();
  }

  std::uint32_t stage_number() const {
    return first_stage_ + static_cast<std::uint32_t>(progress_.stages.size());
  }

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
  std::uint32_t first_stage_;
  size_t non_finite_ = 0;
  bool interrupted_ = false;
  Target target_;
  Progress progress_;
  Population<Exec> population_;
  Weights<Exec> weights_;
  Mixing<Exec> mixing_;
  ModelErrors<Exec> model_errors_;
  std::unique_ptr<Move> move_;
};

} // namespace graft
