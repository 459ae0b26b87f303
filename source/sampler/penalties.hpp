// A penalty is a very low likelihood that stands for zero. Tempering cannot carry samples over the
// cliff at its edge, since a sample's weight says nothing of how near that edge it is. So a run
// that meets one starts again with a floor, at or below which likelihoods count as zero:
//
//   evidence = P(L > floor) * the evidence under the prior given L > floor.
//
// The probability comes from a search among more draws from the prior. If those find too little and
// the penalty has a slope, the floor rises by halves instead (subset simulation; Au and Beck,
// 2001).
#pragma once

#include "sampler/levels.hpp"
#include "sampler/split.hpp"
#include "sampler/start.hpp"

namespace graft {

template <class Exec>
class Penalties {
public:
  using Phase = Floor::Phase;

  // scratch has room for the samples and, below them, their likelihoods.
  Penalties(Exec &exec, const Communicator &communicator, Population<Exec> &population,
            const Inversion &inversion, const Target &target, const SamplerOptions &options,
            Matrix scratch)
      : exec_(exec), communicator_(communicator), population_(population), target_(target),
        options_(options), scratch_(scratch),
        first_sample_(Split{options.samples, communicator.size()}.first(communicator.rank())),
        wanted_(std::clamp(static_cast<double>(options.samples) / 4, 16.0, 200.0)) {
    const auto may_penalise = [](const Part &part) {
      return part.user && part.role == Part::Role::tempered;
    };
    if (options.samples >= fewest_samples &&
        std::any_of(inversion.parts.begin(), inversion.parts.end(), may_penalise))
      inversion_ = std::make_unique<const Inversion>(inversion);
  }

  // Looks at the first population, or at that of a stage that has ended. If it shows a penalty, the
  // stages so far are void, and a search begins.
  void inspect(Progress &progress) {
    Floor &floor = progress.floor;
    if (!inversion_ || floor.phase != Phase::settled)
      return;
    if (const std::optional<double> goal = find_goal(progress))
      start_again(progress, Phase::searching, *goal);
    else if (progress.is_done() && floor.rounds == 0 && is_suspect(progress))
      start_again(progress, Phase::probing, floor.peak / 2);
    else if (progress.is_done() &&
             floor.level > progress.log_evidence - inversion_->inherited_evidence() - 5)
      floor.phase = Phase::too_high;
  }

  // In each round every sample is drawn anew, unless that would lose it a place above the goal.
  // Returns the number of rounds.
  size_t search(Floor &floor, size_t most_rounds) {
    size_t rounds = 0;
    for (; rounds < most_rounds && !is_over(floor); ++rounds) {
      exec_.copy(population_.x(), scratch_.top(population_.parameters()));
      exec_.copy(likelihoods(), as_row(scratch_.row(population_.parameters()), scratch_.columns));
      draw(floor.rounds++);
      floor.found = keep_hits(floor.goal);
    }
    return rounds;
  }

  // The hopeless end early: three more hits would still not put them on course.
  bool is_over(const Floor &floor) const {
    const size_t limit = inversion_->inherits_all() ? 1 : options_.max_steps.value_or(20000);
    const double spent = static_cast<double>(floor.rounds) / static_cast<double>(limit);
    return floor.found >= wanted_ || spent >= 1 ||
           (floor.found < fewest_effective_samples && floor.found + 3 < spent * wanted_);
  }

  // For a stage that opens. If it raises the floor, gives the samples' log weights, or else null.
  const double *raise(Floor &floor) {
    const bool is_probe = floor.phase == Phase::probing;
    if (is_probe || floor.phase == Phase::searching) {
      const bool is_settled =
          floor.found >= fewest_effective_samples || (is_probe && floor.found == 0);
      if (is_settled || is_probe || !find_step(floor.goal)) {
        floor.phase = is_settled ? Phase::settled : Phase::lost;
        return floor.found > 0 ? move_to(floor, floor.goal, floor.rounds) : nullptr;
      }
      draw(floor.rounds);
      floor.phase = Phase::rising;
    }
    if (floor.phase != Phase::rising)
      return nullptr;
    const std::optional<double> level = find_step(floor.goal);
    floor.phase = !level ? Phase::lost : *level < floor.goal ? Phase::rising : Phase::settled;
    if (!level)
      return nullptr;
    fill(exec_, hits(), 0.0);
    keep_hits(*level);
    return move_to(floor, *level, 1);
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // Counts a hit for each sample above the level. One that misses goes back to its last hit, which
  // is in the scratch. Returns the effective number of samples, with their hits as weights.
  double keep_hits(double level) {
    const Matrix x = population_.x();
    const ConstMatrix last = scratch_;
    double *log_likelihood = population_.log_likelihood();
    double *count = hits().data;
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      if (log_likelihood[j] > level) {
        count[j] += 1;
      } else if (count[j] > 0) {
        for (size_t i = 0; i < x.rows; ++i)
          x(i, j) = last(i, j);
        log_likelihood[j] = last(x.rows, j);
      }
    });
    const auto [sum, squares] =
        communicator_.sum(exec_.reduce(x.columns, Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
          return Pair{count[j], count[j] * count[j]};
        }));
    return sum > 0 ? sum * sum / squares : 0;
  }

  // A sample's weight is the share of its draws that hit.
  const double *move_to(Floor &floor, double level, size_t draws) {
    floor.level = level;
    population_.set_floor(level);
    const double *count = hits().data;
    double *log_weight = values_.reserve(population_.size());
    exec_.for_each(population_.size(), [=] GRAFT_HOST_DEVICE(size_t j) {
      log_weight[j] = std::log(count[j] / static_cast<double>(draws));
    });
    return log_weight;
  }

private:
  // A flat likelihood above this is taken at its word, once the samples have shown its edge.
  static constexpr double highest_penalty = -500;

  // Whether a finished run may have climbed a slope that is only added to a penalty. Its peak is
  // then lower than data make it, or dwarfs the spread under the prior, which is about 1 / the
  // first beta. A cascade with no new parameter has little spread, and nowhere to search.
  bool is_suspect(const Progress &progress) const {
    constexpr double lowest_peak_of_data = -5e7, most_spreads = 20;
    const double peak = progress.floor.peak;
    const bool dwarfs_spread = -peak * progress.stages.front().beta > most_spreads;
    return peak < lowest_peak_of_data ||
           (peak < highest_penalty && dwarfs_spread && !inversion_->inherits_all());
  }

  void start_again(Progress &progress, Phase phase, double goal) {
    progress.start_again(phase, goal, inversion_->inherited_evidence());
    population_.set_floor(-infinity);
    fill(exec_, hits(), 0.0);
  }

  Matrix likelihoods() const { return as_row(population_.log_likelihood(), population_.size()); }
  // Until the next resampling.
  Matrix hits() const { return as_row(population_.family_size(), population_.size()); }

  Levels levels_of(ConstMatrix values) const {
    return {communicator_, to_host(exec_, values), first_sample_, options_.samples};
  }

  std::optional<double> find_goal(Progress &progress) {
    const Levels levels = levels_of(likelihoods());
    const double allowed = levels.count_above(-infinity);
    const bool is_first = progress.stages.empty();
    const bool has_no_edge = is_first && allowed == static_cast<double>(options_.samples);
    const bool has_lost_peak = levels.best() < progress.floor.peak;
    progress.floor.peak = std::max(progress.floor.peak, levels.best());
    if (is_first && allowed < wanted_)
      return -infinity;
    if (levels.is_flat() && (has_no_edge || has_lost_peak || levels.best() < highest_penalty))
      return levels.best();
    if (progress.is_done() && levels.best() < highest_penalty && has_flat_term())
      return levels.best() + Floor::margin;
    return levels.find_cliff();
  }

  // One data set's penalty, under the slopes of the others.
  bool has_flat_term() {
    const Matrix values = values_.matrix(1, population_.size());
    return std::any_of(target_.user_terms.begin(), target_.user_terms.end(), [&](const auto &term) {
      population_.evaluate(*term, population_.x(), values.data);
      const Levels levels = levels_of(values);
      return levels.best() < highest_penalty && levels.is_flat();
    });
  }

  // The next floor on the way to the goal, unless too few samples would be left.
  std::optional<double> find_step(double goal) const {
    const Levels levels = levels_of(likelihoods());
    const double level = std::min(levels.quantile(0.5), goal);
    if (levels.count_above(level) < fewest_effective_samples)
      return std::nullopt;
    return level;
  }

  // Each round has a seed of its own.
  void draw(size_t round) {
    SamplerOptions options = options_;
    options.seed += (round + 1) * 0x9E3779B97F4A7C15;
    Start<Exec>(exec_, communicator_, population_, options, inversion_->first_stage(),
                first_sample_)
        .draw(*inversion_, target_);
    population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
  }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  const Target &target_;
  const SamplerOptions &options_;
  Matrix scratch_;
  size_t first_sample_;
  double wanted_;                              // effective samples above a floor
  std::unique_ptr<const Inversion> inversion_; // only if there may be penalties
  Buffer<Exec> values_;
};

} // namespace graft
