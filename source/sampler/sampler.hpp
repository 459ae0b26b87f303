// The sampler as its callers see it, whichever executor it runs on.
#pragma once

#include <graft/view.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace graft {

// With fewer, neither the weights nor the correlations can show that a stage went wrong.
constexpr std::size_t fewest_samples = 32;
constexpr double fewest_effective_samples = 12;

struct SamplerOptions {
  std::size_t samples = 8192; // over all ranks
  std::uint64_t seed = 1;
  std::uint32_t replicate = 0; // of a run of several, the first
  std::size_t replicates = 1;
  std::string move = "auto";            // which is the best that the model allows
  std::size_t steps = 0;                // 0 adapts
  std::optional<std::size_t> max_steps; // or else the move's own limit
  std::size_t max_stages = 10000;
  bool is_split_dynamic = false;
  bool is_prior_only = false;
  int threads = 1;
  bool skips_first_likelihoods = false; // for one that will be restored, or only draws the prior
};

struct Stage {
  double beta;
  double effective_samples;
  std::size_t steps;
  double acceptance;
  double correlation;
  double drift;
  std::size_t non_finite;
  double seconds;
  double evaluations; // of the likelihood or its gradient, for each sample
};

// A stage whose samples are being moved.
struct OpenStage {
  Stage record{};                   // as of its last whole burst
  double log_mean_weight = 0;       // its share of the log evidence
  double accepted = 0;              // steps of each sample
  std::size_t burst = 0, taken = 0; // the steps of the burst under way, and those done
};

// Log likelihoods at or below the level count as impossible; see penalties.hpp.
struct Floor {
  // Checkpoints store these numbers. A run cannot be trusted if it is lost, short of the goal, or
  // if the level is too high for what lies below to be negligible. To probe is to search on a mere
  // suspicion, which is dropped if nothing is found.
  enum class Phase { settled, searching, rising, lost, too_high, probing };

  // A log likelihood that lies this far below another is negligible beside it.
  static constexpr double margin = 40;

  Phase phase = Phase::settled;
  double level = -HUGE_VAL, goal = -HUGE_VAL;
  std::size_t rounds = 0;  // of the search: the draws for each sample
  double found = 0;        // the effective samples that those gave above the goal
  double peak = -HUGE_VAL; // the best log likelihood that the first population or a stage has had
  double evaluations = 1, seconds = 0; // before the first stage, as in a Stage
};

struct Progress {
  std::string move;
  std::vector<Stage> stages;
  double log_evidence = 0;       // of prior * likelihood^beta
  bool is_anchor_adrift = false; // the last stage's model error was not that of its own mean
  std::optional<OpenStage> open{};
  Floor floor{};

  double beta() const { return stages.empty() ? 0 : stages.back().beta; }
  bool is_done() const { return beta() == 1; }
  bool is_searching() const {
    return floor.phase == Floor::Phase::searching || floor.phase == Floor::Phase::probing;
  }
  bool is_between_stages() const { return !open && !is_searching(); }

  // With a search. Only their cost is left of the stages so far.
  void start_again(Floor::Phase phase, double goal, double first_log_evidence) {
    floor = {phase};
    floor.goal = goal;
    floor.evaluations = stages.empty() ? 1 : 0;
    for (const Stage &stage : stages) {
      floor.evaluations += stage.evaluations;
      floor.seconds += stage.seconds;
    }
    stages.clear();
    log_evidence = first_log_evidence;
    is_anchor_adrift = false;
  }
};

// All that the rest of a run depends on, besides the model, the prior and the options. Only the
// rows differ between ranks.
struct SamplerState {
  Progress progress;
  std::size_t non_finite = 0;                    // not yet in a stage's record
  std::vector<std::vector<double>> adaptation{}; // of the move, as the last stage ended
  std::vector<std::vector<double>> anchors{};
  std::vector<double> position{}; // the move's scalars, in an open stage
  // One for each of this rank's samples: its coordinates and log likelihood. In an open stage the
  // same as the moves began, its family's size and the move's arrays follow, and in a search its
  // hits do.
  std::size_t width = 0;
  std::vector<double> rows{};
};

// All ranks call the members that are not const together.
class Sampler {
public:
  virtual ~Sampler() = default;

  // Searches the prior, opens a stage, moves its samples, or closes it. Returns the number of
  // rounds or steps, which is at most most_steps unless the move cannot pause in a burst.
  virtual std::size_t advance(std::size_t most_steps) = 0;
  virtual const Progress &progress() const = 0;
  virtual bool is_at_limit() const = 0;
  // This rank's, between stages: to the host, with one row for each sample. Either may be empty.
  virtual void copy_samples(Matrix samples, Matrix log_likelihood) = 0;
  // Where a part's model error is evaluated; empty if it has none.
  virtual std::vector<double> anchor(std::size_t part) const = 0;
  // How many numbers a state's rows and adaptation have, over all ranks.
  virtual std::size_t state_size(bool in_open_stage) = 0;
  virtual SamplerState export_state() = 0;
  virtual void restore(const SamplerState &state) = 0;

  // To the end of a stage.
  void iterate() {
    do
      advance(SIZE_MAX);
    while (!progress().is_between_stages());
  }
};

} // namespace graft
